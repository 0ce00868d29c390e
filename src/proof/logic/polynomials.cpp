// Bit vectors of one width are a commutative ring. A side of an equality is multiplied out, with
// every other kind of node as a variable. A shift to the left is a product with a shifted one.
#include "proof/logic/polynomials.h"

#include <map>

namespace lathe::proof {
namespace {

using llvm::APInt;

/// A larger polynomial counts as a variable.
constexpr size_t MostTerms = 32;
constexpr size_t HighestDegree = 8;

/// Variables in order, with repeats.
using Monomial = llvm::SmallVector<NodeId, 2>;
/// No coefficient is zero.
using Polynomial = std::map<Monomial, APInt>;

void addTerm(Polynomial &sum, const Monomial &monomial, const APInt &coefficient) {
  const auto entry = sum.try_emplace(monomial, coefficient.getBitWidth(), 0).first;
  entry->second += coefficient;
  if (entry->second.isZero())
    sum.erase(entry);
}

Polynomial plus(Polynomial sum, const Polynomial &other, bool subtracts) {
  for (const auto &[monomial, coefficient] : other)
    addTerm(sum, monomial, subtracts ? -coefficient : coefficient);
  return sum;
}

Polynomial times(const Polynomial &left, const Polynomial &right) {
  Polynomial product;
  for (const auto &[first, a] : left) {
    for (const auto &[second, b] : right) {
      Monomial both;
      std::ranges::merge(first, second, std::back_inserter(both));
      addTerm(product, both, a * b);
    }
  }
  return product;
}

class Expansions {
public:
  Polynomial of(const Term &term) const {
    Polynomial plain;
    if (term.isConstant())
      addTerm(plain, {}, term.bits);
    else if (const auto found = known.find(term.node); found != known.end())
      return found->second;
    else
      addTerm(plain, {term.node}, APInt(term.width, 1));
    return plain;
  }

  /// Call this for operands first.
  void expand(Graph &graph, NodeId id) {
    const Node &node = graph[id];
    if (!llvm::is_contained({Kind::Add, Kind::Sub, Kind::Mul, Kind::Shl, Kind::Not}, node.kind) ||
        node.width == 1)
      return;
    const Term a = graph.term(node.operands.front());
    const Term b = graph.term(node.operands.back());
    Polynomial result;
    if (node.kind == Kind::Not)
      result = plus(of(~like(a, 0)), of(a), /*subtracts=*/true);
    else if (node.kind == Kind::Shl)
      result = times(of(a), of(like(a, 1) << b));
    else
      result =
          node.kind == Kind::Mul ? times(of(a), of(b)) : plus(of(a), of(b), node.kind == Kind::Sub);
    const auto isTooHigh = [](const auto &term) { return term.first.size() > HighestDegree; };
    if (result.size() <= MostTerms && llvm::none_of(result, isTooHigh))
      known[id] = std::move(result);
  }

private:
  llvm::DenseMap<NodeId, Polynomial> known;
};

} // namespace

Truth decideIdentities(const Truth &formula) {
  if (formula.bit.isConstant())
    return formula;
  Graph &graph = *formula.bit.graph;
  Expansions expansions;
  Substitution decided(graph);
  for (const NodeId id : graph.reachableFrom(formula.bit)) {
    expansions.expand(graph, id);
    if (graph[id].kind != Kind::Equal)
      continue;
    const Polynomial difference =
        plus(expansions.of(graph.term(graph[id].operands[0])),
             expansions.of(graph.term(graph[id].operands[1])), /*subtracts=*/true);
    if (difference.empty() || (difference.size() == 1 && difference.contains({})))
      decided.replace(graph.term(id), Truth(difference.empty()).bit);
  }
  return decided(formula);
}

} // namespace lathe::proof
