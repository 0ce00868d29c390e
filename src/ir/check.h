// Checks the invariants that passes rely on.
#pragma once

#include "ir/function.h"

#include <llvm/Support/Error.h>

namespace lathe::ir {

/// Checks lists, edges, phis and operand types. `analysis::checkDominance` completes it.
llvm::Error check(const Function &function);

} // namespace lathe::ir
