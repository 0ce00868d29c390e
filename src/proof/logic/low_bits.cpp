#include "proof/logic/low_bits.h"

namespace lathe::proof {
namespace {

bool passesLowBits(Graph &graph, const Node &node, unsigned width) {
  if (node.kind == Kind::Shl) {
    const Term amount = graph.term(node.operands[1]);
    return amount.isConstant() && amount.bits.ult(width);
  }
  return (node.kind >= Kind::Not && node.kind <= Kind::Mul) || node.kind == Kind::Select;
}

} // namespace

Term LowBits::operator()(const Term &term, unsigned width) {
  if (term.isConstant())
    return truncate(term, width);
  Graph &graph = *term.graph;
  const auto isPending = [&](NodeId id) {
    return graph[id].width == term.width && passesLowBits(graph, graph[id], width) &&
           !narrowed.contains({id, width});
  };
  const auto resultFor = [&](NodeId id) {
    if (const auto found = narrowed.find({id, width}); found != narrowed.end())
      return found->second;
    // The only narrower operand is the condition of a select.
    return graph[id].width == term.width ? truncate(graph.term(id), width) : graph.term(id);
  };
  for (const NodeId id : graph.reachableFrom(term, isPending)) {
    const auto operands = llvm::to_vector<3>(llvm::map_range(graph[id].operands, resultFor));
    Term result = make({graph[id].kind, width}, operands);
    narrowed[{id, width}] = std::move(result);
  }
  return resultFor(term.node);
}

} // namespace lathe::proof
