// Replaces instructions with simpler ones that give the same value.
//
//   %a = add i32 %x, 3              %b = add i32 %x, 7
//   %b = add i32 4, %a        =>
//
// Arithmetic is left to rules/combine. Phis and moves between lanes, which no rule can name, are
// handled here and in lane_moves.cpp.
#include "opt/rewrite.h"
#include "opt/rewriter.h"

namespace lathe::opt {
namespace {

using namespace ir;

/// The one value that reaches a phi. It may stand for incoming poison only if it is defined
/// everywhere, and for undef only if it is not poison either.
ValueId onlyIncomingValue(Rewriter &rewriter, ValueId phi) {
  Function &function = rewriter.function;
  ValueId only = None;
  bool hasUndef = false;
  bool hasPoison = false;
  for (unsigned index = 0; index < function.operandCount(phi); ++index) {
    const ValueId incoming = function.operand(phi, index);
    hasUndef |= function.op(incoming) == Op::Undef;
    hasPoison |= function.op(incoming) == Op::Poison;
    if (incoming == phi || incoming == only || function.isUndefOrPoison(incoming))
      continue;
    if (only != None)
      return None;
    only = incoming;
  }
  if (only == None)
    return hasUndef ? function.undef(function.type(phi)) : function.poison(function.type(phi));
  if ((hasUndef && !rewriter.isNumber(only)) || (hasPoison && function.isInstruction(only)))
    return None;
  return only;
}

ValueId combineOne(Rewriter &rewriter, ValueId id) {
  const Op op = rewriter.function.op(id);
  if (op == Op::Phi)
    return onlyIncomingValue(rewriter, id);
  if (!has(op, property::Pure))
    return None;
  ValueId result = rewriter.foldOrCanonicalize(id);
  if (result == None && !has(op, property::Lanewise))
    result = simplifyLaneMoves(rewriter, id);
  if (result == None)
    result = simplifyByRule(rewriter, id);
  return result == None ? combineByRule(rewriter, id) : result;
}

} // namespace

void combine(Function &function, const PassContext &context) {
  Rewriter rewriter(function, context);
  rewriter.run([&](ValueId id) { return rewriter.hasFuel() ? combineOne(rewriter, id) : None; });
}

} // namespace lathe::opt
