// Merges two tests of some bits of one value, or of the same bits of two values.
//
//   (x >= 0) and (x & 8 == 0)                                  =>    x & 0x80000008 == 0
//   (trunc x == trunc y) and (x >> 8 == y >> 8)                =>    x == y
#include "analysis/facts.h"
#include "opt/combine/junction.h"

namespace lathe::opt {
namespace {

using namespace ir;
using analysis::Fact;

constexpr unsigned MostSteps = 4;

/// It holds if `(value ^ other) & mask == bits` is `isEqual`. Without `other`, that counts as 0.
struct MaskedTest {
  ValueId value;
  ValueId other = None;
  uint64_t mask = 0;
  uint64_t bits = 0;
  bool isEqual = true;

  /// A single bit that is not one thing is the other.
  void preferEqual() {
    if (!isEqual && llvm::isPowerOf2_64(mask)) {
      bits ^= mask;
      isEqual = true;
    }
  }
};

std::optional<MaskedTest> asWritten(const Function &function, ValueId condition) {
  const Value &test = function[condition];
  const ValueId value = function.operand(condition, 0);
  const Type type = function.type(value);
  if (!type.isInteger() || !analysis::isTracked(type))
    return std::nullopt;
  if (test.op == Op::Trunc)
    return MaskedTest{value, None, 1, 1};
  const uint64_t all = Fact::maskOf(type.bits);
  const ValueId right = function.operand(condition, 1);
  const std::optional<uint64_t> limit = splatBits(function, right);
  const IntPredicate predicate = test.intPredicate();
  if (predicate == IntPredicate::Eq || predicate == IntPredicate::Ne)
    return MaskedTest{value, limit ? None : right, all, limit.value_or(0),
                      predicate == IntPredicate::Eq};
  if (!limit)
    return std::nullopt;

  const uint64_t sign = all ^ all >> 1;
  if (predicate == IntPredicate::Slt && limit == 0)
    return MaskedTest{value, None, sign, sign};
  if (predicate == IntPredicate::Sgt && limit == all)
    return MaskedTest{value, None, sign, 0};
  const bool isBelow = predicate == IntPredicate::Ult;
  const uint64_t bound = (isBelow ? *limit : *limit + 1) & all;
  if (!isBelow && predicate != IntPredicate::Ugt)
    return std::nullopt;
  if (llvm::isPowerOf2_64(bound))
    return MaskedTest{value, None, -bound & all, 0, isBelow};
  if (llvm::isPowerOf2_64(-bound & all))
    return MaskedTest{value, None, bound, bound, !isBelow};
  return std::nullopt;
}

/// The same test of the operand of `test.value`, and likewise for `test.other`.
std::optional<MaskedTest> stepBack(const Function &function, MaskedTest test) {
  const Op op = function.op(test.value);
  if (op != Op::Xor && op != Op::And && op != Op::LShr && op != Op::Trunc)
    return std::nullopt;
  const ValueId source = function.operand(test.value, 0);
  const ValueId last = function.operand(test.value, op == Op::Trunc ? 0 : 1);
  if (op == Op::Xor)
    return test.other == None && !function.isConstant(last)
               ? std::optional<MaskedTest>({source, last, test.mask, test.bits, test.isEqual})
               : std::nullopt;
  const Type type = function.type(source);
  const std::optional<uint64_t> constant = op == Op::Trunc ? 0 : splatBits(function, last);
  if (!constant || !analysis::isTracked(type) || (op == Op::LShr && *constant >= type.bits))
    return std::nullopt;
  if (test.other != None) {
    if (function.op(test.other) != op || function.type(function.operand(test.other, 0)) != type ||
        (op != Op::Trunc && function.operand(test.other, 1) != last))
      return std::nullopt;
    test.other = function.operand(test.other, 0);
  }
  const unsigned shift = op == Op::LShr ? *constant : 0;
  test.mask &= op == Op::And ? *constant : Fact::maskOf(type.bits) >> shift;
  if ((test.bits & ~test.mask) != 0)
    return std::nullopt;
  return MaskedTest{source, test.other, test.mask << shift, test.bits << shift, test.isEqual};
}

/// The ways to read a condition, each of earlier values than the one before.
llvm::SmallVector<MaskedTest, MostSteps> readingsOf(const Function &function, ValueId condition) {
  llvm::SmallVector<MaskedTest, MostSteps> readings;
  for (auto test = asWritten(function, condition); test && readings.size() < MostSteps;
       test = stepBack(function, *test))
    readings.push_back(*test);
  return readings;
}

/// Where both hold. That is nowhere if the result's mask is empty and it asks for "not equal".
std::optional<MaskedTest> conjoin(MaskedTest a, MaskedTest b) {
  a.preferEqual();
  b.preferEqual();
  if (!a.isEqual)
    std::swap(a, b);
  if (!a.isEqual)
    return std::nullopt;
  const MaskedTest never{a.value, a.other, 0, 0, false};
  if (((a.bits ^ b.bits) & a.mask & b.mask) != 0)
    return b.isEqual ? never : a;
  b.mask &= ~a.mask;
  b.bits &= b.mask;
  b.preferEqual();
  if (b.isEqual)
    return MaskedTest{a.value, a.other, a.mask | b.mask, a.bits | b.bits};
  return b.mask == 0 ? std::optional(never) : std::nullopt;
}

ValueId makeTest(Rewriter &rewriter, const Junction &junction, const MaskedTest &test) {
  Function &function = rewriter.function;
  const Type type = function.type(test.value);
  if (test.mask == 0)
    return function.constant(type.withScalar(I1), test.isEqual ? 1 : 0);
  const bool masks = test.mask != Fact::maskOf(type.bits);
  if (!junction.pays(rewriter, 1 + masks + (test.other != None), test.value, test.other))
    return None;
  ValueId tested = test.value;
  if (test.other != None)
    tested = rewriter.make(Op::Xor, type, {tested, test.other});
  if (masks)
    tested = rewriter.make(Op::And, type, {tested, function.constant(type, test.mask)});
  return rewriter.make(Op::ICmp, type.withScalar(I1), {tested, function.constant(type, test.bits)},
                       static_cast<uint64_t>(test.isEqual ? IntPredicate::Eq : IntPredicate::Ne));
}

} // namespace

ValueId mergeMaskedTests(Rewriter &rewriter, const Junction &junction) {
  // All but xor is an "and", if its conditions or its result are negated.
  const bool negatesResult = std::popcount(junction.table) == 3;
  const unsigned rows = negatesResult ? ~junction.table & 0b1111 : junction.table;
  if (!llvm::isPowerOf2_32(rows))
    return None;
  const unsigned row = std::countr_zero(rows);
  const auto rightReadings = readingsOf(rewriter.function, junction.right);
  for (MaskedTest left : readingsOf(rewriter.function, junction.left)) {
    for (MaskedTest right : rightReadings) {
      if (std::minmax(left.value, left.other) != std::minmax(right.value, right.other))
        continue;
      left.isEqual ^= (row & 2) == 0;
      right.isEqual ^= (row & 1) == 0;
      std::optional<MaskedTest> both = conjoin(left, right);
      if (!both)
        return None;
      both->isEqual ^= negatesResult;
      return makeTest(rewriter, junction, *both);
    }
  }
  return None;
}

} // namespace lathe::opt
