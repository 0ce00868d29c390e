// Tells floats apart by their ten classes: two kinds of NaN, and zero, subnormal, normal and
// infinite with either sign. Many tests ask for a set of classes, and many values have only some.
//
//   (fabs x == inf) or (x uno 0)     =>    is.fpclass x, nan | inf
//   uitofp n < 0.0                   =>    false
#include "opt/combine/junction.h"

#include <llvm/ADT/APFloat.h>

#include <cmath>

namespace lathe::opt {
namespace {

using namespace ir;
using Classes = llvm::FPClassTest;

constexpr unsigned MaxDepth = 3;

Classes classOf(Type type, uint64_t bits) {
  return llvm::APFloat(floatSemantics(type), llvm::APInt(type.bits, bits)).classify();
}

Classes possibleClasses(const Function &function, ValueId id, unsigned depth = 0);

Classes classesOfResult(const Function &function, ValueId id, unsigned depth) {
  const auto of = [&](unsigned index) {
    return possibleClasses(function, function.operand(id, index), depth + 1);
  };
  // Arithmetic on positive numbers gives none that is negative.
  const auto keepsSign = [](Classes given, bool makesNaN) {
    const bool mayBeNaN = makesNaN || (given & llvm::fcNan) != llvm::fcNone;
    return ((given & llvm::fcNegative) == llvm::fcNone ? llvm::fcPositive : ~llvm::fcNan) |
           (mayBeNaN ? llvm::fcNan : llvm::fcNone);
  };
  switch (function.op(id)) {
  case Op::FNeg:
    return llvm::fneg(of(0));
  case Op::FAbs:
    return llvm::unknown_sign(of(0)) & ~llvm::fcNegative;
  case Op::Select:
    return of(1) | of(2);
  case Op::UIToFP:
    return llvm::fcPosZero | llvm::fcPosNormal | llvm::fcPosInf;
  case Op::SIToFP:
    return llvm::fcPosZero | llvm::fcNormal | llvm::fcInf;
  case Op::Exp:
  case Op::Exp2:
    return llvm::fcPositive | llvm::fcNan;
  case Op::Sqrt:
    return llvm::fcPositive | llvm::fcNegZero | llvm::fcNan;
  case Op::FAdd:
  case Op::FMul:
    return keepsSign(of(0) | of(1), /*makesNaN=*/true);
  case Op::FPExt:
  case Op::FPTrunc:
    return keepsSign(of(0), /*makesNaN=*/false);
  default:
    return llvm::fcAllFlags;
  }
}

/// The classes that are not poison for the operands and the result of `value`.
Classes allowedBy(const Value &value) {
  return ~((value.hasFlags(flag::NoNaNs) ? llvm::fcNan : llvm::fcNone) |
           (value.hasFlags(flag::NoInfs) ? llvm::fcInf : llvm::fcNone));
}

Classes possibleClasses(const Function &function, ValueId id, unsigned depth) {
  const Value &value = function[id];
  if (const std::optional<uint64_t> bits = splatBits(function, id))
    return classOf(value.type, *bits);
  if (!has(value.op, property::Lanewise))
    return llvm::fcAllFlags;
  Classes classes = depth < MaxDepth ? classesOfResult(function, id, depth) : llvm::fcAllFlags;
  if (value.hasFlags(flag::NoSignedZeros))
    classes |= llvm::fcZero;
  return classes & allowedBy(value);
}

/// The classes for which a test may hold, and those for which it may fail.
struct ClassTest {
  ValueId value = None;
  Classes holds = llvm::fcNone;
  Classes fails = llvm::fcNone;

  bool isExact() const { return (holds & fails) == llvm::fcNone; }
};

/// For a comparison with a number of the class `limit`. If `flushes`, a subnormal may count as
/// zero.
ClassTest compareWith(uint64_t predicate, Classes limit, bool flushes) {
  // The classes of numbers are bits in the order of the numbers.
  const Classes nearZero = llvm::fcZero | (flushes ? llvm::fcSubnormal : llvm::fcNone);
  const Classes same = (limit & nearZero) != llvm::fcNone ? nearZero : limit;
  const Classes spread = same & (llvm::fcNormal | llvm::fcSubnormal);
  const Classes unsure = spread != llvm::fcNone ? same : llvm::fcNone;
  const Classes below = static_cast<Classes>((same & -unsigned{same}) - 1) & ~llvm::fcNan;
  const Classes byOutcome[] = {same, ~(same | below | llvm::fcNan) | unsure, below | unsure,
                               llvm::fcNan};
  ClassTest test;
  for (const auto [outcome, classes] : llvm::enumerate(byOutcome)) {
    const bool isUnordered = outcome == 3 || (limit & llvm::fcNan) != llvm::fcNone;
    ((predicate >> (isUnordered ? 3 : outcome) & 1) != 0 ? test.holds : test.fails) |= classes;
  }
  return test;
}

std::optional<ClassTest> asClassTest(const Rewriter &rewriter, ValueId condition) {
  const Function &function = rewriter.function;
  const Op op = function.op(condition);
  const std::optional<uint64_t> constant = op == Op::FCmp || op == Op::IsFPClass
                                               ? splatBits(function, function.operand(condition, 1))
                                               : std::nullopt;
  if (!constant)
    return std::nullopt;
  const ValueId value = function.operand(condition, 0);
  const auto asked = static_cast<Classes>(*constant & llvm::fcAllFlags);
  ClassTest test = op == Op::IsFPClass ? ClassTest{None, asked, ~asked}
                                       : compareWith(function[condition].detail,
                                                     classOf(function.type(value), *constant),
                                                     rewriter.flushesDenormals(value));
  test.value = value;
  return test;
}

/// The same test of the value whose sign was changed.
ClassTest withoutSignChange(const Function &function, const ClassTest &test) {
  const Op op = function.op(test.value);
  if (op != Op::FNeg && op != Op::FAbs)
    return test;
  const auto undo = op == Op::FNeg ? llvm::fneg : llvm::inverse_fabs;
  return {function.operand(test.value, 0), undo(test.holds), undo(test.fails)};
}

/// A comparison, if one will do.
ValueId makeTest(Rewriter &rewriter, ValueId value, Classes classes) {
  Function &function = rewriter.function;
  const Type type = function.type(value);
  for (const auto &[limit, number] :
       {std::pair(llvm::fcPosZero, 0.0), {llvm::fcPosInf, INFINITY}, {llvm::fcNegInf, -INFINITY}}) {
    for (uint64_t predicate = 0; predicate < 16; ++predicate) {
      const ClassTest test = compareWith(predicate, limit, rewriter.flushesDenormals(value));
      if (test.isExact() && test.holds == classes)
        return rewriter.make(Op::FCmp, type.withScalar(I1),
                             {value, function.floatConstant(type, number)}, predicate);
    }
  }
  return rewriter.make(Op::IsFPClass, type.withScalar(I1),
                       {value, function.constant(I32, classes)});
}

} // namespace

ValueId simplifyByFloatClasses(Rewriter &rewriter, ValueId id) {
  Function &function = rewriter.function;
  if (function.op(id) == Op::FAbs) {
    const ValueId operand = function.operand(id, 0);
    const Classes classes = possibleClasses(function, operand) & allowedBy(function[id]);
    return (classes & ~llvm::fcPositive) == llvm::fcNone ? operand : None;
  }
  const std::optional<ClassTest> test = asClassTest(rewriter, id);
  if (!test)
    return None;
  const Classes possible = possibleClasses(function, test->value) & allowedBy(function[id]);
  for (const bool answer : {false, true})
    if (((answer ? test->fails : test->holds) & possible) == llvm::fcNone)
      return function.constant(function.type(id), answer ? 1 : 0);

  // A change of sign is free on a GPU, and a comparison does not cost more than a test of classes.
  const ClassTest plain = withoutSignChange(function, *test);
  const bool ignoresSign = plain.holds == test->holds;
  if (plain.value != test->value && plain.isExact() &&
      (function.op(id) == Op::IsFPClass || ignoresSign))
    return makeTest(rewriter, plain.value, plain.holds);
  return None;
}

ValueId mergeClassTests(Rewriter &rewriter, const Junction &junction) {
  const std::optional<ClassTest> left = asClassTest(rewriter, junction.left);
  const std::optional<ClassTest> right = left ? asClassTest(rewriter, junction.right) : left;
  if (!left || !right)
    return None;
  const ClassTest a = withoutSignChange(rewriter.function, *left);
  const ClassTest b = withoutSignChange(rewriter.function, *right);
  if (a.value != b.value || !a.isExact() || !b.isExact())
    return None;
  return makeTest(rewriter, a.value, junction.apply(a.holds, b.holds));
}

} // namespace lathe::opt
