// Finds a variable to split on.
#include "proof/logic/cases.h"

#include "proof/logic/abstraction.h"
#include "proof/logic/sampler.h"

#include <llvm/ADT/SetVector.h>

namespace lathe::proof {
namespace {

using llvm::APInt;

constexpr size_t SmallFormula = 300;
constexpr size_t LargestFormula = 1000;
constexpr unsigned WidestVariable = 128;

/// Shift amounts, and powers of two with their negations and the masks below them.
llvm::SmallSetVector<APInt, 8> specialValues(unsigned width) {
  llvm::SmallSetVector<APInt, 8> values;
  for (unsigned bit = 0; bit < width; ++bit) {
    const APInt power = APInt::getOneBitSet(width, bit);
    values.insert_range(std::array{APInt(width, bit), power, -power, power - 1});
  }
  return values;
}

/// The variables that alone decide an operand of a wide product or quotient.
llvm::SmallSetVector<NodeId, 4> findCandidates(Graph &graph, llvm::ArrayRef<NodeId> nodes) {
  llvm::SmallSetVector<NodeId, 4> candidates;
  for (const NodeId id : nodes) {
    const Node &node = graph[id];
    if (node.kind < Kind::Mul || node.kind > Kind::SRem || !isHeavy(graph, node))
      continue;
    for (const NodeId operand : llvm::reverse(node.operands)) {
      std::vector<NodeId> symbols = graph.reachableFrom(graph.term(operand));
      llvm::erase_if(symbols, [&](NodeId below) { return graph[below].kind != Kind::Symbol; });
      if (symbols.size() == 1 && graph[symbols[0]].width <= WidestVariable)
        candidates.insert(symbols[0]);
    }
  }
  return candidates;
}

} // namespace

Truth splitIntoCases(Solver &solver, const Truth &premise, const Truth &formula) {
  if (formula.bit.isConstant())
    return formula;
  Graph &graph = *formula.bit.graph;
  const std::vector<NodeId> nodes = graph.reachableFrom(formula.bit);
  if (nodes.size() > LargestFormula)
    return formula;
  const auto candidates = findCandidates(graph, nodes);
  if (!candidates.empty() && solver.isPlainlyImpossible(formula))
    return Truth(false);
  for (const NodeId id : candidates) {
    const Term variable = graph.term(id);
    const auto values = specialValues(variable.width);
    Truth isSpecial;
    for (const APInt &value : values)
      isSpecial |= variable == Term::constant(value);
    if (Sampler(graph).find(premise && !isSpecial, premise, 100) ||
        (nodes.size() > SmallFormula ? solver.solveBriefly(premise && !isSpecial)
                                     : solver.solve(premise && !isSpecial))
                .verdict != Answer::Impossible)
      continue;

    Truth cases = formula && !isSpecial;
    if (solver.solve(cases).verdict == Answer::Impossible)
      cases = Truth(false);
    for (const APInt &value : values) {
      Substitution fixed(graph);
      fixed.replace(variable, Term::constant(value));
      cases |= variable == Term::constant(value) && fixed(formula);
    }
    return cases;
  }
  return formula;
}

} // namespace lathe::proof
