// A solver cannot see that two large circuits give the same result for the same inputs. It can if
// they are one unknown function.
#pragma once

#include "proof/logic/graph.h"

namespace lathe::proof {

/// Float arithmetic, and wide products and quotients of variables.
bool isHeavy(const Graph &graph, const Node &node);

/// The value of a heavy node, in terms of `core` on operands in one order and without their signs.
/// NaNs and neutral operands need no core. It is exact if `core` is `make`.
Term withPlainOperands(const Head &head, llvm::ArrayRef<Term> operands,
                       llvm::function_ref<Term(const Head &, llvm::ArrayRef<Term>)> core);

/// With an unknown function as each core. If that formula cannot be true, neither can this one.
Truth abstractHeavyOperations(const Truth &formula);

} // namespace lathe::proof
