// Makes one comparison of two that test the same values.
//
//   (x <= y) and (x != y)    =>    x < y
//   (x > 3) and (x < 9)      =>    x - 4 <u 5
//
// A comparison is a set, of outcomes or of numbers, and logic on comparisons is logic on the sets.
// Rules cannot compute with predicates, and would need a row for each pair.
#include "analysis/predicates.h"
#include "opt/rewriter.h"

namespace lathe::opt {
namespace {

using namespace ir;
using llvm::APInt;

uint64_t applyLogic(Op op, uint64_t left, uint64_t right) {
  return op == Op::And ? left & right : op == Op::Or ? left | right : left ^ right;
}

ValueId mergeSameOperands(Rewriter &rewriter, ValueId id, ValueId left, ValueId right) {
  using namespace analysis;
  Function &function = rewriter.function;
  const Op op = function.op(id);
  const Type type = function.type(id);
  const ValueId x = function.operand(left, 0);
  const ValueId y = function.operand(left, 1);
  const bool isSwapped = function.operand(right, 0) != x;
  if (function.operand(right, isSwapped) != x || function.operand(right, !isSwapped) != y)
    return None;
  const uint64_t other = isSwapped ? swappedPredicate(function[right]) : function[right].detail;
  if (function.op(left) == Op::FCmp)
    return rewriter.make(Op::FCmp, type, {x, y}, applyLogic(op, function[left].detail, other));

  const IntPredicate first = function[left].intPredicate();
  const auto second = static_cast<IntPredicate>(other);
  if (!isEquality(first) && !isEquality(second) && isSigned(first) != isSigned(second))
    return None;
  const uint64_t outcomes = applyLogic(op, outcomesOf(first), outcomesOf(second));
  for (uint64_t number = 0; number <= static_cast<uint64_t>(IntPredicate::Sle); ++number) {
    const auto candidate = static_cast<IntPredicate>(number);
    const bool fitsOrder = isSigned(candidate) == (isSigned(first) || isSigned(second));
    if (outcomesOf(candidate) == outcomes && (isEquality(candidate) || fitsOrder))
      return rewriter.make(Op::ICmp, type, {x, y}, number);
  }
  return function.constant(type, outcomes != 0 ? 1 : 0);
}

/// `value` is one of `size` numbers from `start` on, which may wrap. `size` is never 0.
struct RangeTest {
  ValueId value;
  APInt start;
  APInt size;
};

/// The test that `comparison` makes, or its opposite.
std::optional<RangeTest> asRangeTest(const Function &function, ValueId comparison, bool opposite) {
  using namespace analysis;
  const ValueId value = function.operand(comparison, 0);
  const std::optional<APInt> limit = splatBits(function, function.operand(comparison, 1));
  if (!limit || !function.type(value).isInteger())
    return std::nullopt;
  const IntPredicate written = function[comparison].intPredicate();
  const IntPredicate predicate = opposite ? inverse(written) : written;
  const unsigned outcomes = outcomesOf(predicate);
  const unsigned width = limit->getBitWidth();
  const APInt least = isSigned(predicate) ? APInt::getSignedMinValue(width) : APInt(width, 0);

  APInt start = (outcomes & outcome::Equal) != 0 ? *limit : *limit + 1;
  APInt end = (outcomes & outcome::Equal) != 0 ? *limit + 1 : *limit;
  if (!isEquality(predicate))
    (isLess(predicate) ? start : end) = least;
  if (start == end)
    return std::nullopt;
  if (function.op(value) == Op::Add)
    if (const std::optional<APInt> offset = splatBits(function, function.operand(value, 1)))
      return RangeTest{function.operand(value, 0), start - *offset, end - start};
  return RangeTest{value, start, end - start};
}

/// Two ranges meet in a range, unless the second wraps back into the first. An "or" fails where
/// the opposites of its tests meet.
ValueId mergeRanges(Rewriter &rewriter, ValueId id, ValueId left, ValueId right) {
  Function &function = rewriter.function;
  const bool isOr = function.op(id) == Op::Or;
  std::optional<RangeTest> first = asRangeTest(function, left, isOr);
  std::optional<RangeTest> second = asRangeTest(function, right, isOr);
  if (!first || !second || first->value != second->value)
    return None;
  const auto wrapsBack = [&] { return (second->size - 1).ugt(~(second->start - first->start)); };
  if (wrapsBack())
    std::swap(first, second);
  if (wrapsBack())
    return None;

  const APInt room = first->size.usub_sat(second->start - first->start);
  const Type type = function.type(first->value);
  const ValueId moved =
      rewriter.make(Op::Add, type, {first->value, function.constant(type, -second->start)});
  const ValueId size = function.constant(type, llvm::APIntOps::umin(room, second->size));
  const IntPredicate test = isOr ? IntPredicate::Uge : IntPredicate::Ult;
  return rewriter.make(Op::ICmp, function.type(id), {moved, size}, static_cast<uint64_t>(test));
}

} // namespace

uint64_t swappedPredicate(const Value &comparison) {
  const uint64_t predicate = comparison.detail;
  if (comparison.op == Op::ICmp)
    return static_cast<uint64_t>(analysis::swapped(comparison.intPredicate()));
  return (predicate & 0b1001) | (predicate & 0b0010) << 1 | (predicate & 0b0100) >> 1;
}

ValueId mergeComparisons(Rewriter &rewriter, ValueId id) {
  const Function &function = rewriter.function;
  const Op op = function.op(id);
  if (op != Op::And && op != Op::Or && op != Op::Xor)
    return None;
  const ValueId left = function.operand(id, 0);
  const ValueId right = function.operand(id, 1);
  const Op comparison = function.op(left);
  if ((comparison != Op::ICmp && comparison != Op::FCmp) || function.op(right) != comparison)
    return None;
  const ValueId merged = mergeSameOperands(rewriter, id, left, right);
  if (merged != None || comparison == Op::FCmp || op == Op::Xor)
    return merged;
  return mergeRanges(rewriter, id, left, right);
}

} // namespace lathe::opt
