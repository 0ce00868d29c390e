// Makes one comparison of two that have the same operands.
//
//   (x <= y) and (x != y)    =>    x < y
//
// A predicate is a set of outcomes, so logic on comparisons is logic on sets. Rules cannot compute
// with predicates, and would need a row for each pair.
#include "analysis/predicates.h"
#include "opt/rewriter.h"

namespace lathe::opt {
namespace {

using namespace ir;

uint64_t applyLogic(Op op, uint64_t left, uint64_t right) {
  return op == Op::And ? left & right : op == Op::Or ? left | right : left ^ right;
}

/// A predicate, or else the answer that the comparison always gives.
struct Merged {
  std::optional<uint64_t> predicate;
  bool answer = false;
};

std::optional<Merged> mergeIntegerPredicates(Op op, IntPredicate left, IntPredicate right) {
  using namespace analysis;
  if (!isEquality(left) && !isEquality(right) && isSigned(left) != isSigned(right))
    return std::nullopt;
  const uint64_t outcomes = applyLogic(op, outcomesOf(left), outcomesOf(right));
  for (uint64_t number = 0; number <= static_cast<uint64_t>(IntPredicate::Sle); ++number) {
    const auto candidate = static_cast<IntPredicate>(number);
    const bool fitsOrder = isSigned(candidate) == (isSigned(left) || isSigned(right));
    if (outcomesOf(candidate) == outcomes && (isEquality(candidate) || fitsOrder))
      return Merged{number};
  }
  return Merged{.answer = outcomes != 0};
}

} // namespace

uint64_t swappedPredicate(const Value &comparison) {
  const uint64_t predicate = comparison.detail;
  if (comparison.op == Op::ICmp)
    return static_cast<uint64_t>(analysis::swapped(comparison.intPredicate()));
  return (predicate & 0b1001) | (predicate & 0b0010) << 1 | (predicate & 0b0100) >> 1;
}

ValueId mergeComparisons(Rewriter &rewriter, ValueId id) {
  Function &function = rewriter.function;
  const Op op = function.op(id);
  if (op != Op::And && op != Op::Or && op != Op::Xor)
    return None;
  const ValueId left = function.operand(id, 0);
  const ValueId right = function.operand(id, 1);
  const Op comparison = function.op(left);
  if ((comparison != Op::ICmp && comparison != Op::FCmp) || function.op(right) != comparison)
    return None;

  const ValueId x = function.operand(left, 0);
  const ValueId y = function.operand(left, 1);
  const bool isSwapped = function.operand(right, 0) != x;
  if (function.operand(right, isSwapped) != x || function.operand(right, !isSwapped) != y)
    return None;
  const uint64_t other = isSwapped ? swappedPredicate(function[right]) : function[right].detail;

  const std::optional<Merged> merged =
      comparison == Op::FCmp ? Merged{applyLogic(op, function[left].detail, other)}
                             : mergeIntegerPredicates(op, function[left].intPredicate(),
                                                      static_cast<IntPredicate>(other));
  if (!merged)
    return None;
  if (!merged->predicate)
    return function.constant(function.type(id), merged->answer);
  return rewriter.make(comparison, function.type(id), {x, y}, *merged->predicate);
}

} // namespace lathe::opt
