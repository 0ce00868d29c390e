// Takes optimized kernels and functions to machine instructions.
#pragma once

#include "codegen/program.h"
#include "ir/module.h"
#include "opt/pass_context.h"

namespace lathe::codegen {

/// Gives one entry for each of the module's functions, whose bodies it uses up. The context must
/// have a target.
llvm::Expected<std::vector<CompiledKernel>>
compileKernels(ir::Module &module, const opt::PassContext &context, unsigned threads = 1);

} // namespace lathe::codegen
