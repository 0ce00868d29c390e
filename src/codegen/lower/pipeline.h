// The order of the passes that leave only what GCN's selection takes.
#pragma once

#include "codegen/calls/lower.h"
#include "opt/pass_context.h"

namespace lathe::codegen {

/// Also notes in `compiled` the LDS and the inputs that the code needs.
llvm::Expected<Frame> lowerForGcn(const ir::Module &module, ir::Definition &kernel,
                                  const Callees &callees, const opt::PassContext &context,
                                  CompiledKernel &compiled);

} // namespace lathe::codegen
