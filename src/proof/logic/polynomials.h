// Decides equalities that are identities of sums and products, which a circuit hides.
#pragma once

#include "proof/logic/graph.h"

namespace lathe::proof {

/// The same formula, with each equality replaced whose sides differ by a constant polynomial.
Truth decideIdentities(const Truth &formula);

} // namespace lathe::proof
