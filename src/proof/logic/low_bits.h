// Computes the low bits of sums, products and logic from the low bits of their operands. A side
// that truncates late and one that truncates early then meet in the same node.
#pragma once

#include "proof/logic/graph.h"

namespace lathe::proof {

class LowBits {
public:
  /// Equals `truncate(term, width)`.
  Term operator()(const Term &term, unsigned width);

private:
  llvm::DenseMap<std::pair<NodeId, unsigned>, Term> narrowed;
};

} // namespace lathe::proof
