// The stages that differ for cypress.
#pragma once

#include "driver/compile.h"

namespace lathe::driver {

/// cypress flushes the subnormals of floats whatever a function asks for, and keeps those of
/// halves.
void useR600FloatMode(ir::Module &module);

/// Takes an optimized module. cypress has no linked code objects, so that type gives an object too.
llvm::Expected<Output> generateForR600(ir::Module &module, const opt::PassContext &context,
                                       unsigned threads, object::FileType type);

} // namespace lathe::driver
