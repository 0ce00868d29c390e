// Leaves parts out of a failing kernel for as long as it fails in the same way.
#pragma once

#include "trial.h"

namespace lathe::random {

/// What stays the same in a failure's message as its kernel shrinks.
std::string kindOf(llvm::StringRef message);

Kernel shrink(uint64_t seed, Features allowed, const Gpu &gpu, const Build &build,
              llvm::StringRef kind);

} // namespace lathe::random
