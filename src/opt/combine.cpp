// Replaces instructions with simpler ones that give the same value.
//
//   %a = add i32 %x, 3              %b = add i32 %x, 7
//   %b = add i32 4, %a        =>
//
// Arithmetic is left to rules/combine. What no rule can name is handled in C++: phis and undef
// here, and the rest in lane_moves.cpp, merge_comparisons.cpp, byte_swaps.cpp and the files of
// by_facts.h.
#include "opt/by_facts.h"
#include "opt/edges.h"
#include "opt/rewrite.h"
#include "opt/rewriter.h"
#include "opt/truth_tables.h"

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

/// A constant vector in which lanes that are undef or poison repeat one that is not.
ValueId withLanesFilled(Function &function, ValueId vector) {
  auto lanes = function.operands(vector);
  const auto isOpen = [&](ValueId lane) { return function.isUndefOrPoison(lane); };
  const auto *known = llvm::find_if_not(lanes, isOpen);
  if (known == lanes.end() || function.op(*known) != Op::Constant || llvm::none_of(lanes, isOpen))
    return vector;
  std::ranges::replace_if(lanes, isOpen, ValueId{*known});
  return function.constantVector(function.type(vector), lanes);
}

/// Undef may be any number, and rules match only numbers. In an arm of a select it stays, because
/// it needs no register there.
void chooseUndefOperands(Function &function, ValueId id) {
  const unsigned count = function.op(id) == Op::Select ? 1 : function.operandCount(id);
  for (unsigned index = 0; index < function.operandCount(id); ++index) {
    const ValueId operand = function.operand(id, index);
    const Type type = function.type(operand);
    if (function.op(operand) == Op::ConstantVector)
      function.setOperand(id, index, withLanesFilled(function, operand));
    else if (function.op(operand) == Op::Undef && index < count && !type.isPointer())
      function.setOperand(id, index, function.constant(type, 0));
  }
}

/// Follows a member back through insertions of others.
ValueId findMember(const Function &function, ValueId extraction) {
  constexpr unsigned MostSteps = 16;
  ValueId whole = function.operand(extraction, 0);
  for (unsigned step = 0; step < MostSteps && function.op(whole) == Op::InsertValue; ++step) {
    if (function[whole].detail == function[extraction].detail)
      return function.operand(whole, 1);
    whole = function.operand(whole, 0);
  }
  return None;
}

void branchOnPlainCondition(Rewriter &rewriter, ValueId branch) {
  Function &function = rewriter.function;
  const ValueId condition = function.operand(branch, 0);
  if (function.op(condition) != Op::Xor || !rewriter.isInteger(function.operand(condition, 1), 1))
    return;
  rewriter.setOperand(0, function.operand(condition, 0));
  swapSuccessors(function, function[branch].block);
}

ValueId combinePure(Rewriter &rewriter, ValueId id) {
  const Op op = rewriter.function.op(id);
  if (has(op, property::Lanewise))
    chooseUndefOperands(rewriter.function, id);
  ValueId result = rewriter.foldOrCanonicalize(id);
  if (result == None && op == Op::ExtractValue)
    result = findMember(rewriter.function, id);
  if (result == None && !has(op, property::Lanewise))
    result = simplifyLaneMoves(rewriter, id);
  if (result == None)
    result = simplifyByRule(rewriter, id);
  if (result == None)
    result = simplifyByFacts(rewriter, id);
  if (result == None)
    result = mergeComparisons(rewriter, id);
  if (result == None)
    result = recognizeByteSwap(rewriter, id);
  if (result == None)
    result = combineByRule(rewriter, id);
  if (result == None && op == Op::Select)
    result = simplifySelectArms(rewriter, id);
  if (result == None)
    result = simplifyByTruthTable(rewriter, id);
  return result == None ? foldIntoPhi(rewriter, id) : result;
}

ValueId combineOne(Rewriter &rewriter, ValueId id) {
  Function &function = rewriter.function;
  const Op op = function.op(id);
  if (op != Op::Phi)
    useKnownOperands(rewriter, id);
  if (has(op, property::Pure))
    return combinePure(rewriter, id);
  if (op == Op::CondBr)
    branchOnPlainCondition(rewriter, id);
  if (op == Op::Assume && rewriter.isInteger(function.operand(id, 0), 1))
    function.erase(id);
  const ValueId only = op == Op::Phi ? onlyIncomingValue(rewriter, id) : None;
  return only == None ? simplifyByFacts(rewriter, id) : only;
}

} // namespace

void combine(Function &function, const PassContext &context) {
  Rewriter rewriter(function, context);
  rewriter.run([&](ValueId id) { return rewriter.hasFuel() ? combineOne(rewriter, id) : None; });
}

} // namespace lathe::opt
