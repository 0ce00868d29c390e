// Makes one comparison of two that test the same values.
//
//   (x <= y) and (x != y)            =>    x < y
//   (c and (x > 3)) and (x < 9)      =>    c and (x - 4 <u 5)
//
// A comparison is a set of outcomes, numbers, bit patterns or classes of floats, and logic on
// comparisons is logic on the sets. Rules would need a row for each pair of predicates.
#include "analysis/predicates.h"
#include "opt/combine/junction.h"

namespace lathe::opt {
namespace {

using namespace ir;

constexpr unsigned AndTable = 0b1000;
constexpr unsigned OrTable = 0b1110;
constexpr unsigned XorTable = 0b0110;

/// A select with a constant arm is logic too, in which the left condition hides poison in the
/// right.
std::optional<Junction> asJunction(const Function &function, ValueId id) {
  const auto operand = [&](unsigned index) { return function.operand(id, index); };
  switch (function.op(id)) {
  case Op::And:
    return Junction{operand(0), operand(1), AndTable};
  case Op::Or:
    return Junction{operand(0), operand(1), OrTable};
  case Op::Xor:
    return Junction{operand(0), operand(1), XorTable};
  case Op::Select:
    if (function.type(operand(0)) != function.type(id))
      return std::nullopt;
    if (const auto otherwise = splatBits(function, operand(2)))
      return Junction{operand(0), operand(1), *otherwise != 0 ? 0b1011 : AndTable};
    if (const auto then = splatBits(function, operand(1)))
      return Junction{operand(0), operand(2), *then != 0 ? OrTable : 0b0010};
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

ValueId mergeSameOperands(Rewriter &rewriter, const Junction &junction) {
  using namespace analysis;
  Function &function = rewriter.function;
  const Value left = function[junction.left];
  const Value right = function[junction.right];
  if ((left.op != Op::ICmp && left.op != Op::FCmp) || right.op != left.op)
    return None;
  const ValueId x = function.operand(junction.left, 0);
  const ValueId y = function.operand(junction.left, 1);
  const bool isSwapped = function.operand(junction.right, 0) != x;
  if (function.operand(junction.right, isSwapped) != x ||
      function.operand(junction.right, !isSwapped) != y)
    return None;
  const uint64_t other = isSwapped ? swappedPredicate(right) : right.detail;
  if (left.op == Op::FCmp)
    return rewriter.make(Op::FCmp, left.type, {x, y}, junction.apply(left.detail, other) & 0b1111,
                         left.flags & right.flags);

  const IntPredicate first = left.intPredicate();
  const auto second = static_cast<IntPredicate>(other);
  if (!isEquality(first) && !isEquality(second) && isSigned(first) != isSigned(second))
    return None;
  const unsigned outcomes = junction.apply(outcomesOf(first), outcomesOf(second)) & 0b111;
  for (uint64_t number = 0; number <= static_cast<uint64_t>(IntPredicate::Sle); ++number) {
    const auto candidate = static_cast<IntPredicate>(number);
    const bool fitsOrder = isSigned(candidate) == (isSigned(first) || isSigned(second));
    if (outcomesOf(candidate) == outcomes && (isEquality(candidate) || fitsOrder))
      return rewriter.make(Op::ICmp, left.type, {x, y}, number);
  }
  return function.constant(left.type, outcomes != 0 ? 1 : 0);
}

bool isTest(const Function &function, ValueId id) {
  return llvm::is_contained({Op::ICmp, Op::FCmp, Op::IsFPClass, Op::Trunc}, function.op(id));
}

ValueId merge(Rewriter &rewriter, const Junction &junction) {
  if (!isTest(rewriter.function, junction.left) || !isTest(rewriter.function, junction.right))
    return None;
  for (const auto attempt : {mergeSameOperands, mergeRangeTests, mergeMaskedTests, mergeClassTests})
    if (const ValueId merged = attempt(rewriter, junction); merged != None)
      return merged;
  return None;
}

/// For `(a and b) and c`, merges `c` with one of the others. If a select hid poison in the one that
/// is left over, the new one does too.
ValueId mergeAcross(Rewriter &rewriter, ValueId id, const Junction &outer, bool isNestedLeft) {
  Function &function = rewriter.function;
  const ValueId nested = isNestedLeft ? outer.left : outer.right;
  const std::optional<Junction> inner = asJunction(function, nested);
  if (!inner || inner->table != outer.table || !function.hasOneUse(nested))
    return None;
  const Type type = function.type(id);
  const bool isAnd = outer.table == AndTable;
  const bool hidesPoison = function.op(id) == Op::Select || function.op(nested) == Op::Select;
  for (const bool keepsLeft : {true, false}) {
    const ValueId rest = keepsLeft ? inner->left : inner->right;
    const Junction pair{keepsLeft ? inner->right : inner->left,
                        isNestedLeft ? outer.right : outer.left, outer.table, rest};
    const ValueId merged = merge(rewriter, pair);
    if (merged == None)
      continue;
    if (!hidesPoison)
      return rewriter.make(function.op(id), type, {rest, merged});
    const auto [first, second] =
        keepsLeft && isNestedLeft ? std::pair(rest, merged) : std::pair(merged, rest);
    const ValueId decided = function.constant(type, isAnd ? 0 : 1);
    return rewriter.make(Op::Select, type,
                         {first, isAnd ? second : decided, isAnd ? decided : second});
  }
  return None;
}

} // namespace

ValueId mergeTests(Rewriter &rewriter, ValueId id) {
  const Function &function = rewriter.function;
  const std::optional<Junction> junction =
      function.type(id).scalar() == I1 ? asJunction(function, id) : std::nullopt;
  if (!junction)
    return None;
  ValueId merged = merge(rewriter, *junction);
  if (junction->table == AndTable || junction->table == OrTable)
    for (const bool isNestedLeft : {true, false})
      if (merged == None)
        merged = mergeAcross(rewriter, id, *junction, isNestedLeft);
  return merged;
}

} // namespace lathe::opt
