// The back end: from an optimized kernel to machine instructions.
#pragma once

#include "codegen/program.h"
#include "ir/module.h"
#include "isa/target.h"
#include "opt/pass_context.h"

namespace lathe::codegen {

/// Lowers `kernel` in place. CompiledKernel::function is its index in `module`.
llvm::Expected<CompiledKernel> compileKernel(const ir::Module &module, ir::Definition &kernel,
                                             const isa::Target &target,
                                             const opt::PassContext &context);

} // namespace lathe::codegen
