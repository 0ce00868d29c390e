// A sum only moves the set. Each other operation here rises or falls steadily while its operand
// keeps its sign, so the ends of an interval are found by bisection, with the folder's arithmetic.
#include "opt/combine/preimage.h"

#include "analysis/facts.h"
#include "opt/combine/steps.h"
#include "semantics/evaluate.h"

namespace lathe::opt {
namespace {

using namespace ir;
using analysis::Int128;

constexpr uint16_t NoWrap = flag::NoUnsignedWrap | flag::NoSignedWrap;

bool isSteadyInFirst(const Value &value, uint64_t constant, unsigned bits) {
  const uint64_t belowSign = llvm::maskTrailingOnes<uint64_t>(bits - 1);
  const auto isLowMask = [&](uint64_t mask) { return (mask & belowSign & (mask + 1)) == 0; };
  switch (value.op) {
  case Op::Mul:
    return (value.flags & NoWrap) != 0;
  case Op::Shl:
    return (value.flags & NoWrap) != 0 && constant < bits;
  case Op::LShr:
  case Op::AShr:
    return constant < bits;
  case Op::UDiv:
    return constant != 0;
  case Op::SDiv:
    return constant != 0 && llvm::SignExtend64(constant, bits) != -1;
  case Op::And:
    return isLowMask(~constant);
  case Op::Or:
    return isLowMask(constant);
  case Op::Xor:
    return (constant & belowSign) == 0 || (constant & belowSign) == belowSign;
  default:
    return llvm::is_contained({Op::Add, Op::SMin, Op::SMax, Op::UMin, Op::UMax, Op::Abs, Op::Ctlz,
                               Op::UAddSat, Op::SAddSat, Op::USubSat, Op::SSubSat, Op::UCmp,
                               Op::SCmp},
                              value.op) ||
           (value.op >= Op::UAddOverflow && value.op <= Op::SMulOverflow);
  }
}

bool isSteadyInSecond(const Value &value) {
  return (value.op == Op::Shl && (value.flags & NoWrap) != 0) ||
         llvm::is_contained({Op::Sub, Op::LShr, Op::AShr, Op::UDiv, Op::USubSat, Op::SSubSat,
                             Op::UCmp, Op::SCmp, Op::USubOverflow, Op::SSubOverflow},
                            value.op);
}

/// An operation as a function of its variable. Where it would be poison, it stays at its limit.
class Curve {
public:
  Curve(const Function &function, ValueId id, ValueId followed)
      : bits(function.type(followed).bits), variable(function.operand(id, 0) == followed ? 0 : 1) {
    const Value &value = function[id];
    const bool wrapsSigned = (value.flags & NoWrap) == flag::NoSignedWrap;
    const Op op = value.op != Op::Shl ? value.op : wrapsSigned ? Op::SShlSat : Op::UShlSat;
    operation = {op, value.type.scalar(), Type::integer(bits)};
    for (const ValueId operand : function.operands(id))
      operands.push_back({{splatBits(function, operand).value_or(0), function.type(operand).bits}});
    if (op == Op::Abs || op == Op::Ctlz)
      operands[1].bits.bits = 0;
    isSigned = llvm::is_contained(
                   {Op::SAddSat, Op::SSubSat, Op::SShlSat, Op::SDiv, Op::UCmp, Op::SCmp}, op) ||
               (op == Op::Mul && wrapsSigned);
  }

  /// Added to a result, it puts the results in the order of unsigned numbers.
  uint64_t bias() const { return isSigned ? uint64_t{1} << (operation.type.bits - 1) : 0; }

  /// With the bias.
  uint64_t operator()(uint64_t x) {
    if (operation.op == Op::Mul)
      return product(x, operands[1].bits.bits);
    if (variable == 1 && operation.op == Op::UDiv)
      x = std::max<uint64_t>(x, 1);
    else if (variable == 1 &&
             llvm::is_contained({Op::LShr, Op::AShr, Op::UShlSat, Op::SShlSat}, operation.op))
      x = std::min<uint64_t>(x, bits - 1);
    operands[variable].bits.bits = x;
    return semantics::evaluate(operation, operands).bits.bits ^ bias();
  }

private:
  uint64_t product(uint64_t x, uint64_t factor) const {
    if (!isSigned)
      return std::min(llvm::SaturatingMultiply(x, factor), llvm::maxUIntN(bits));
    const Int128 exact = Int128{llvm::SignExtend64(x, bits)} * llvm::SignExtend64(factor, bits);
    return std::clamp<Int128>(exact + bias(), 0, llvm::maxUIntN(bits));
  }

  unsigned bits;
  unsigned variable;
  bool isSigned;
  semantics::Operation operation;
  llvm::SmallVector<semantics::Lane<semantics::Word>, 2> operands;
};

/// How many of the first `count` numbers pass a test that, once failed, is never passed again.
template <typename Test> uint64_t countPassing(uint64_t count, Test passes) {
  if (!passes(0))
    return 0;
  if (passes(count - 1))
    return count;
  uint64_t passed = 0;
  for (uint64_t failed = count - 1; failed - passed > 1;) {
    const uint64_t middle = passed + (failed - passed) / 2;
    (passes(middle) ? passed : failed) = middle;
  }
  return passed + 1;
}

} // namespace

ValueId followedOperand(const Function &function, ValueId id) {
  const Value &value = function[id];
  if (!has(value.op, property::Lanewise) || value.operandCount > 2 || !value.type.isInteger() ||
      !analysis::isTracked(value.type))
    return None;
  const ValueId first = function.operand(id, 0);
  const Type type = function.type(first);
  if (!type.isInteger() || !analysis::isTracked(type))
    return None;
  if (value.operandCount == 1)
    return value.op == Op::ZExt || value.op == Op::SExt ? first : None;
  const ValueId second = function.operand(id, 1);
  if (const auto constant = splatBits(function, second))
    return isSteadyInFirst(value, *constant, type.bits) ? first : None;
  return splatBits(function, first) && isSteadyInSecond(value) ? second : None;
}

NumberSet preimage(const Function &function, ValueId id, const NumberSet &results) {
  const auto constant = [&](unsigned index) {
    return splatBits(function, function.operand(id, index)).value_or(0);
  };
  if (function.op(id) == Op::Add)
    return results.plus(-constant(1));
  if (function.op(id) == Op::Sub)
    return results.negated().plus(constant(0));

  const ValueId followed = followedOperand(function, id);
  Curve curve(function, id, followed);
  const NumberSet biased = results.plus(curve.bias());
  NumberSet found(function.type(followed).bits);
  const uint64_t half = found.signBit();
  for (const uint64_t start : {uint64_t{0}, half}) {
    const bool rises = curve(start) <= curve(start + half - 1);
    for (const NumberSet::Interval wanted : biased.intervals()) {
      const uint64_t before = countPassing(half, [&](uint64_t step) {
        return rises ? curve(start + step) < wanted.low : curve(start + step) > wanted.high;
      });
      const uint64_t through = countPassing(half, [&](uint64_t step) {
        return rises ? curve(start + step) <= wanted.high : curve(start + step) >= wanted.low;
      });
      if (before < through)
        found.add(start + before, start + through - 1);
    }
  }
  return found;
}

} // namespace lathe::opt
