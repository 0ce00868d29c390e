// Instruction selection: from lowered IR to machine instructions on virtual registers.
#pragma once

#include "codegen/gcn/machine_ir.h"
#include "codegen/program.h"
#include "codegen/wave_flow.h"
#include "opt/pass_context.h"

namespace lathe::codegen::gcn {

/// Selects every instruction, also those that a later one's rule takes in. Fills in `inputs`.
llvm::Expected<Function> selectInstructions(const ir::Module &module, ir::Definition &kernel,
                                            const WaveFlow &flow, const opt::PassContext &context,
                                            KernelInputs &inputs);

void removeDeadInstructions(Function &code);

} // namespace lathe::codegen::gcn
