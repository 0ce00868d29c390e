// The flags that move the limits on a module's size and growth.
#pragma once

#include "cli/options.h"
#include "llvm_io/limits.h"
#include "opt/pass_context.h"

namespace lathe::cli {

llvm::Error readLimits(const llvm::opt::ArgList &flags, llvm_io::InputLimits &input,
                       opt::GrowthLimits &growth);

} // namespace lathe::cli
