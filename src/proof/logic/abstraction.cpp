// Rounding to nearest treats both signs alike, so the sign of a result can be told without it.
#include "proof/logic/abstraction.h"

#include <llvm/ADT/StringExtras.h>

namespace lathe::proof {
namespace {

Term unknownFunction(Graph &graph, const Head &head, llvm::ArrayRef<Term> operands) {
  const uint8_t parts[] = {llvm::to_underlying(head.kind), llvm::to_underlying(head.from),
                           llvm::to_underlying(head.to), llvm::to_underlying(head.rounding),
                           head.isSigned};
  return graph.apply("heavy " + llvm::toHex(parts), {head.width}, operands);
}

} // namespace

bool isHeavy(const Graph &graph, const Node &node) {
  const bool multiplies = node.kind >= Kind::Mul && node.kind <= Kind::SRem;
  return node.kind >= Kind::FloatAdd ||
         (multiplies && node.width > 8 && graph[node.operands[1]].kind != Kind::Constant);
}

Term withPlainOperands(const Head &head, llvm::ArrayRef<Term> operands,
                       llvm::function_ref<Term(const Head &, llvm::ArrayRef<Term>)> core) {
  if (head.kind == Kind::Mul)
    return core(head, {umin(operands[0], operands[1]), umax(operands[0], operands[1])});
  if (head.kind < Kind::FloatAdd || head.kind > Kind::FloatFma)
    return core(head, operands);

  const Term a = floatAbs(operands[0]);
  const Term b = floatAbs(operands[1]);
  const Term productSign = (operands[0] ^ operands[1]) & signMask(head.to);
  const Truth takesNaN = isNaN(head.to, a) || isNaN(head.to, b) ||
                         (head.kind == Kind::FloatFma ? isNaN(head.to, operands[2]) : Truth());
  const auto signedAs = [&](const Term &result, const Term &sign) {
    return select(takesNaN || isNaN(head.to, result), like(a, quietNaNBits(head.to)),
                  copySign(result, sign));
  };
  const Term smaller = umin(a, b);
  const Term larger = umax(a, b);
  const uint64_t one = oneBits(head.to);
  if (head.kind == Kind::FloatDiv)
    return signedAs(select(b == one, a, core(head, {a, b})), productSign);
  if (head.kind == Kind::FloatMul)
    return signedAs(select(b == one, a, select(a == one, b, core(head, {smaller, larger}))),
                    productSign);
  if (head.kind == Kind::FloatFma) {
    const Term result = core(head, {smaller | productSign, larger, operands[2]});
    return signedAs(result, result);
  }
  // The larger one gives its sign, unless they cancel.
  const Term sum = select(smaller == 0, larger, core(head, {smaller | productSign, larger}));
  const Term sign = select(ult(a, b), operands[1], operands[0]);
  return signedAs(sum, select(a == b && productSign != 0, like(a, 0), sign));
}

Truth abstractHeavyOperations(const Truth &formula) {
  if (formula.bit.isConstant())
    return formula;
  Graph &graph = *formula.bit.graph;
  Substitution abstracted(graph);
  bool hasHeavy = false;
  for (const NodeId id : graph.reachableFrom(formula.bit)) {
    if (!isHeavy(graph, graph[id]))
      continue;
    hasHeavy = true;
    llvm::SmallVector<Term, 3> operands;
    for (const NodeId operand : graph[id].operands)
      operands.push_back(abstracted(graph.term(operand)));
    abstracted.replace(
        graph.term(id),
        withPlainOperands(graph[id], operands, [&](const Head &head, llvm::ArrayRef<Term> plain) {
          return unknownFunction(graph, head, plain);
        }));
  }
  return hasHeavy ? abstracted(formula) : formula;
}

} // namespace lathe::proof
