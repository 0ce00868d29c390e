// What is known of the bits of an integer or pointer, unless it is poison. For a vector, what
// holds in every lane. Each query looks at a bounded number of instructions.
#pragma once

#include "ir/function.h"

#include <llvm/Support/KnownBits.h>

namespace lathe::analysis {

llvm::KnownBits knownBits(const ir::Function &function, ir::ValueId id);

/// How many of the highest bits are equal: at least 1.
unsigned signBits(const ir::Function &function, ir::ValueId id);

} // namespace lathe::analysis
