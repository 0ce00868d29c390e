// The IR passes, each in a file of its name. The rule-driven ones are in rewrite.h.
#pragma once

#include "opt/pass_context.h"

namespace lathe::opt {

/// Runs the pipeline of `context.level`. Only kernels and functions that nothing calls remain.
/// They hold no call, no memcpy, memmove or memset, no unreachable block, and no value of aggregate
/// type but arguments and the ExtractValue chains that take them apart.
llvm::Error optimizeModule(ir::Module &module, const PassContext &context);

void removeUnreachableBlocks(ir::Function &function);
void removeDeadCode(ir::Function &function);
void eliminateCommonSubexpressions(ir::Function &function);
void simplifyControlFlow(ir::Function &function);

} // namespace lathe::opt
