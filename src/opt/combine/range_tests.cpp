// A comparison with a constant tests for a set of numbers. That set is followed back through
// operations with constants, and where it is one range, a comparison there may be all that is
// needed.
//
//   (usub.sat x, 2) == 5                  =>    x == 7
//   (x >> 4 == 1) or (x + 1 == 33)        =>    x - 16 <u 17
#include "analysis/facts.h"
#include "opt/combine/junction.h"
#include "opt/combine/preimage.h"

namespace lathe::opt {
namespace {

using namespace ir;

/// A condition, and the values that it depends on, each on the next.
using Trail = llvm::SmallVector<ValueId, 5>;
constexpr unsigned LongestTrail = 5;

Trail trailOf(const Function &function, ValueId condition) {
  Trail trail{condition};
  if (function.op(condition) == Op::ICmp) {
    const ValueId tested = function.operand(condition, 0);
    if (!function.type(tested).isInteger() || !splatBits(function, function.operand(condition, 1)))
      return trail;
    trail.push_back(tested);
  }
  while (trail.size() < LongestTrail) {
    const ValueId next = followedOperand(function, trail.back());
    if (next == None)
      break;
    trail.push_back(next);
  }
  return trail;
}

/// The values of the last of `trail` for which its first is true.
NumberSet setAtEnd(const Function &function, llvm::ArrayRef<ValueId> trail) {
  NumberSet set = NumberSet::where(1, IntPredicate::Eq, 1);
  if (const Value &test = function[trail[0]]; test.op == Op::ICmp) {
    const uint64_t limit = splatBits(function, function.operand(trail[0], 1)).value_or(0);
    set = NumberSet::where(function.type(trail[1]).bits, test.intPredicate(), limit);
    trail = trail.drop_front();
  }
  for (const ValueId id : trail.drop_back())
    set = preimage(function, id, set);
  return set;
}

/// `value + offset predicate limit`
struct Comparison {
  IntPredicate predicate;
  uint64_t limit;
  uint64_t offset = 0;
};

Comparison comparisonFor(const NumberSet &set, NumberSet::Interval range) {
  const auto [low, high] = range;
  if (low == high)
    return {IntPredicate::Eq, low};
  if (((high + 2) & set.largest()) == low)
    return {IntPredicate::Ne, high + 1};
  if (low == set.signBit())
    return {IntPredicate::Slt, high + 1};
  if (high + 1 == set.signBit())
    return {IntPredicate::Sgt, low - 1};
  if (low == 0)
    return {IntPredicate::Ult, high + 1};
  if (high == set.largest())
    return {IntPredicate::Ugt, low - 1};
  return {IntPredicate::Ult, high - low + 1, -low};
}

/// Tests for `set` at the first of `trail`, or for what that says of a later one: the last for
/// which `pays` accepts the number of instructions.
ValueId makeTest(Rewriter &rewriter, llvm::ArrayRef<ValueId> trail, const NumberSet &set,
                 llvm::function_ref<bool(unsigned cost, ValueId tested)> pays) {
  Function &function = rewriter.function;
  const ValueId tested = trail[0];
  const Type type = function.type(tested);
  if (set.isEmpty() || (~set).isEmpty())
    return function.constant(type.withScalar(I1), set.isEmpty() ? 0 : 1);
  if (trail.size() > 1 && function.hasOneUse(tested)) {
    const NumberSet earlier = preimage(function, tested, set);
    if (const ValueId test = makeTest(rewriter, trail.drop_front(), earlier, pays); test != None)
      return test;
  }
  const std::optional<NumberSet::Interval> range = set.asRange();
  if (!range)
    return None;
  const auto [predicate, limit, offset] = comparisonFor(set, *range);
  if (!pays(offset != 0 ? 2 : 1, tested))
    return None;
  const ValueId moved =
      offset != 0 ? rewriter.make(Op::Add, type, {tested, function.constant(type, offset)})
                  : tested;
  return rewriter.make(Op::ICmp, type.withScalar(I1), {moved, function.constant(type, limit)},
                       static_cast<uint64_t>(predicate));
}

} // namespace

ValueId simplifyRangeTest(Rewriter &rewriter, ValueId id) {
  const Function &function = rewriter.function;
  const Op op = function.op(id);
  const bool isOverflow = op >= Op::UAddOverflow && op <= Op::SMulOverflow;
  if (op != Op::ICmp && !isOverflow)
    return None;
  const Trail trail = trailOf(function, id);
  if (trail.size() < (isOverflow ? 2 : 3))
    return None;
  // An overflow flag is no cheaper than a comparison, and less is known of it.
  const auto pays = [&](unsigned cost, ValueId tested) {
    return cost < rewriter.countFreed(tested) + (isOverflow ? 1 : 0);
  };
  const llvm::ArrayRef all(trail);
  return makeTest(rewriter, all.drop_front(), setAtEnd(function, all.take_front(2)), pays);
}

ValueId mergeRangeTests(Rewriter &rewriter, const Junction &junction) {
  const Function &function = rewriter.function;
  const Trail left = trailOf(function, junction.left);
  const Trail right = trailOf(function, junction.right);
  const auto *inLeft =
      std::find_first_of(left.begin() + 1, left.end(), right.begin() + 1, right.end());
  if (inLeft == left.end())
    return None;
  const NumberSet set =
      junction.apply(setAtEnd(function, {left.begin(), inLeft + 1}),
                     setAtEnd(function, {right.begin(), llvm::find(right, *inLeft) + 1}));
  return makeTest(rewriter, *inLeft, set, [&](unsigned cost, ValueId tested) {
    return junction.pays(rewriter, cost, tested);
  });
}

} // namespace lathe::opt
