// Known bits and sign bits, from operands to result. Both the depth of a query and the number of
// instructions that it visits are bounded.
#include "analysis/known_bits.h"

namespace lathe::analysis {
namespace {

using namespace ir;
using llvm::APInt;
using llvm::KnownBits;

constexpr unsigned MaxDepth = 6;
constexpr unsigned MaxVisits = 24;
constexpr unsigned MaxPhiOperands = 4;

KnownBits atMost(unsigned bits, uint64_t limit) {
  KnownBits known(bits);
  known.Zero.setBitsFrom(std::min<unsigned>(bits, std::bit_width(limit)));
  return known;
}

KnownBits alignedTo(unsigned bits, uint64_t alignment) {
  KnownBits known(bits);
  known.Zero.setLowBits(std::min<unsigned>(bits, std::countr_zero(alignment)));
  return known;
}

class Query {
public:
  explicit Query(const Function &function) : function(function) {}

  KnownBits known(ValueId id, unsigned depth) {
    const Value &value = function[id];
    if (value.op == Op::Constant)
      return KnownBits::makeConstant(function.constantBits(id));
    if (value.op == Op::ConstantVector)
      return common(id, 0, depth);
    if (value.operandCount != 0 && !mayVisit(depth))
      return {value.type.bits};
    KnownBits result = compute(id, depth + 1);
    // A conflict shows that the value is poison.
    if (result.hasConflict())
      result.resetAll();
    return result;
  }

  unsigned signs(ValueId id, unsigned depth);

private:
  bool mayVisit(unsigned depth) { return depth < MaxDepth && visits++ < MaxVisits; }

  std::optional<uint64_t> constantOperand(ValueId id, unsigned index) const {
    ValueId operand = function.operand(id, index);
    if (function.op(operand) == Op::ConstantVector && llvm::all_equal(function.operands(operand)))
      operand = function.operand(operand, 0);
    return function.smallConstant(operand);
  }

  /// What the operands from `first` on have in common.
  KnownBits common(ValueId id, unsigned first, unsigned depth) {
    KnownBits result = known(function.operand(id, first), depth);
    for (unsigned index = first + 1; index < function.operandCount(id) && !result.isUnknown();
         ++index)
      result = result.intersectWith(known(function.operand(id, index), depth));
    return result;
  }

  KnownBits compute(ValueId id, unsigned depth);
  KnownBits ofBinary(ValueId id, unsigned depth);
  KnownBits ofShift(ValueId id, unsigned depth);
  KnownBits ofPhi(ValueId id, unsigned depth);
  KnownBits ofBitField(ValueId id, unsigned depth);
  unsigned signsByOperation(ValueId id, unsigned depth);

  const Function &function;
  unsigned visits = 0;
};

KnownBits Query::ofShift(ValueId id, unsigned depth) {
  const Value &value = function[id];
  KnownBits result = known(function.operand(id, 0), depth);
  const unsigned bits = result.getBitWidth();
  if (const auto amount = constantOperand(id, 1); amount && *amount < bits) {
    if (value.op == Op::AShr) {
      result.Zero.ashrInPlace(*amount);
      result.One.ashrInPlace(*amount);
    } else if (value.op == Op::LShr) {
      result >>= *amount;
      result.Zero.setHighBits(*amount);
    } else {
      const bool staysNonNegative = value.hasFlags(flag::NoSignedWrap) && result.isNonNegative();
      result <<= *amount;
      result.Zero.setLowBits(*amount);
      if (staysNonNegative)
        result.makeNonNegative();
    }
    return result;
  }

  const KnownBits amount = known(function.operand(id, 1), depth);
  const unsigned least = amount.getMinValue().getLimitedValue(bits - 1);
  const unsigned most = amount.getMaxValue().getLimitedValue(bits - 1);
  const unsigned leadingZeros = result.countMinLeadingZeros();
  KnownBits shifted(bits);
  if (value.op == Op::Shl) {
    shifted.Zero.setLowBits(std::min(bits, result.countMinTrailingZeros() + least));
    shifted.Zero.setHighBits(leadingZeros - std::min(leadingZeros, most));
  } else if (value.op == Op::LShr || leadingZeros > 0) {
    shifted.Zero.setHighBits(std::min(bits, leadingZeros + least));
  }
  return shifted;
}

KnownBits Query::ofBinary(ValueId id, unsigned depth) {
  const Value &value = function[id];
  const KnownBits right = known(function.operand(id, 1), depth);
  const bool needsBoth = value.op == Op::Xor || value.op == Op::Add || value.op == Op::PtrAdd;
  if (needsBoth && right.isUnknown())
    return right;
  const KnownBits left = known(function.operand(id, 0), depth);
  if (left.isUnknown() && right.isUnknown())
    return left;
  const bool noSignedWrap = value.hasFlags(flag::NoSignedWrap);
  const bool noUnsignedWrap = value.hasFlags(flag::NoUnsignedWrap);
  switch (value.op) {
  case Op::And:
    return left & right;
  case Op::Or:
    return left | right;
  case Op::Xor:
    return left ^ right;
  case Op::Add:
    return KnownBits::add(left, right, noSignedWrap, noUnsignedWrap);
  case Op::PtrAdd:
    return KnownBits::add(left, right);
  case Op::Sub:
    return KnownBits::sub(left, right, noSignedWrap, noUnsignedWrap);
  case Op::Mul: {
    KnownBits product = KnownBits::mul(left, right);
    if (noSignedWrap && left.isNonNegative() && right.isNonNegative())
      product.makeNonNegative();
    return product;
  }
  case Op::MulU24:
    return KnownBits::mul(left.trunc(24).zext(value.type.bits),
                          right.trunc(24).zext(value.type.bits));
  case Op::MulI24:
    return KnownBits::mul(left.trunc(24).sext(value.type.bits),
                          right.trunc(24).sext(value.type.bits));
  case Op::UMulHigh:
    return KnownBits::mulhu(left, right);
  case Op::SMulHigh:
    return KnownBits::mulhs(left, right);
  case Op::UDiv:
    return KnownBits::udiv(left, right);
  case Op::SDiv:
    return KnownBits::sdiv(left, right);
  case Op::URem:
    return KnownBits::urem(left, right);
  case Op::SRem:
    return KnownBits::srem(left, right);
  case Op::UMin:
    return KnownBits::umin(left, right);
  case Op::UMax:
    return KnownBits::umax(left, right);
  case Op::SMin:
    return KnownBits::smin(left, right);
  case Op::SMax:
    return KnownBits::smax(left, right);
  case Op::UAddSat:
    return KnownBits::uadd_sat(left, right);
  case Op::USubSat:
    return KnownBits::usub_sat(left, right);
  case Op::SAddSat:
    return KnownBits::sadd_sat(left, right);
  default:
    return KnownBits::ssub_sat(left, right);
  }
}

/// A counter `i = phi(start, i + step)` keeps the low zeros that start and step share, and stays
/// non-negative if both are and the sum cannot wrap.
KnownBits Query::ofPhi(ValueId id, unsigned depth) {
  const unsigned count = function.operandCount(id);
  KnownBits result(function.type(id).bits);
  if (count == 0 || count > MaxPhiOperands)
    return result;
  for (unsigned index = 0; count == 2 && index < 2; ++index) {
    const ValueId next = function.operand(id, index);
    if (function.op(next) != Op::Add || function.operand(next, 0) != id)
      continue;
    const KnownBits start = known(function.operand(id, 1 - index), depth);
    const KnownBits step = known(function.operand(next, 1), std::max(depth, MaxDepth - 2));
    result.Zero.setLowBits(std::min(start.countMinTrailingZeros(), step.countMinTrailingZeros()));
    if (function[next].hasFlags(flag::NoSignedWrap) && start.isNonNegative() &&
        step.isNonNegative())
      result.makeNonNegative();
    return result;
  }
  return common(id, 0, std::max(depth, MaxDepth - 2));
}

KnownBits Query::ofBitField(ValueId id, unsigned depth) {
  const unsigned bits = function.type(id).bits;
  const auto offset = constantOperand(id, 1);
  const auto width = constantOperand(id, 2);
  if (!width || *width == 0 || *width >= bits)
    return {bits};
  KnownBits field(*width);
  if (offset && *offset < bits && *offset + *width <= bits)
    field = known(function.operand(id, 0), depth).extractBits(*width, *offset);
  return function.op(id) == Op::UBfe ? field.zext(bits) : field.sext(bits);
}

KnownBits Query::compute(ValueId id, unsigned depth) {
  const Value &value = function[id];
  const unsigned bits = value.type.bits;
  const auto operand = [&](unsigned index) { return known(function.operand(id, index), depth); };
  switch (value.op) {
  case Op::And:
  case Op::Or:
  case Op::Xor:
  case Op::Add:
  case Op::PtrAdd:
  case Op::Sub:
  case Op::Mul:
  case Op::MulU24:
  case Op::MulI24:
  case Op::UMulHigh:
  case Op::SMulHigh:
  case Op::UDiv:
  case Op::SDiv:
  case Op::URem:
  case Op::SRem:
  case Op::UMin:
  case Op::UMax:
  case Op::SMin:
  case Op::SMax:
  case Op::UAddSat:
  case Op::USubSat:
  case Op::SAddSat:
  case Op::SSubSat:
    return ofBinary(id, depth);
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return ofShift(id, depth);
  case Op::FShl:
  case Op::FShr:
    if (const auto amount = constantOperand(id, 2)) {
      const unsigned shift = *amount % bits;
      return operand(0)
          .concat(operand(1))
          .extractBits(bits, value.op == Op::FShr ? shift : bits - shift);
    }
    break;
  case Op::UBfe:
  case Op::SBfe:
    return ofBitField(id, depth);
  case Op::Phi:
    return ofPhi(id, depth);
  case Op::Select:
    return common(id, 1, depth);
  case Op::BuildVector:
    return common(id, 0, depth);
  case Op::InsertElement:
    return operand(1).intersectWith(operand(0));
  case Op::ExtractElement:
  case Op::PerLane:
    return operand(0);
  case Op::Bitcast:
    if (function.type(function.operand(id, 0)).bits == bits)
      return operand(0);
    break;
  case Op::Trunc:
  case Op::ZExt:
  case Op::PtrToInt:
  case Op::IntToPtr:
  case Op::Low: {
    KnownBits source = operand(0);
    if (value.op == Op::ZExt && value.hasFlags(flag::NonNegative))
      source.makeNonNegative();
    return source.zextOrTrunc(bits);
  }
  case Op::SExt:
    return operand(0).sext(bits);
  case Op::High:
    return operand(0).extractBits(32, 32);
  case Op::Pair:
    return operand(1).concat(operand(0));
  case Op::BSwap:
    return operand(0).byteSwap();
  case Op::BitReverse:
    return operand(0).reverseBits();
  case Op::Abs:
    return operand(0).abs(constantOperand(id, 1) == 1);
  case Op::Ctpop:
    return atMost(bits, operand(0).countMaxPopulation());
  case Op::Ctlz:
  case Op::Cttz:
    return atMost(bits, constantOperand(id, 1) == 1 ? bits - 1 : bits);
  case Op::MbcntLo:
  case Op::MbcntHi:
    return KnownBits::add(operand(1), atMost(bits, 32));
  case Op::WorkItemIdX:
    return atMost(bits, function.maxGroupSize[0] - 1);
  case Op::WorkItemIdY:
    return atMost(bits, function.maxGroupSize[1] - 1);
  case Op::WorkItemIdZ:
    return atMost(bits, function.maxGroupSize[2] - 1);
  case Op::Alloca:
    return alignedTo(bits, value.slot().alignment);
  default:
    break;
  }
  return {bits};
}

unsigned Query::signsByOperation(ValueId id, unsigned depth) {
  const Value &value = function[id];
  const int bits = value.type.bits;
  const auto operand = [&](unsigned index) -> int {
    return signs(function.operand(id, index), depth);
  };
  const auto sourceBits = [&]() -> int { return function.type(function.operand(id, 0)).bits; };
  const auto fewest = [&](unsigned first) {
    int result = bits;
    for (unsigned index = first; index < value.operandCount && result > 1; ++index)
      result = std::min(result, operand(index));
    return result;
  };
  const auto amount = [&](unsigned index, int otherwise) -> int {
    return std::min<uint64_t>(constantOperand(id, index).value_or(otherwise), bits);
  };
  const auto clamped = [&](int count) { return std::clamp(count, 1, bits); };
  switch (value.op) {
  case Op::SExt:
  case Op::Trunc:
  case Op::Low:
    return clamped(operand(0) + bits - sourceBits());
  case Op::High:
  case Op::SRem:
  case Op::ExtractElement:
  case Op::PerLane:
    return clamped(operand(0));
  case Op::AShr:
    return clamped(operand(0) + amount(1, 0));
  case Op::Shl:
    return clamped(operand(0) - amount(1, bits));
  case Op::And:
  case Op::Or:
  case Op::Xor:
  case Op::SMin:
  case Op::SMax:
  case Op::UMin:
  case Op::UMax:
  case Op::BuildVector:
  case Op::ConstantVector:
    return fewest(0);
  case Op::Select:
    return fewest(1);
  case Op::Phi:
    depth = std::max(depth, MaxDepth - 2);
    return value.operandCount <= MaxPhiOperands ? fewest(0) : 1;
  case Op::Add:
  case Op::Sub:
    return clamped(fewest(0) - 1);
  case Op::SDiv:
    return clamped(operand(0) - 1);
  case Op::Mul:
    return clamped(operand(0) + operand(1) - bits - 1);
  case Op::MulI24:
    return clamped(std::max(operand(0), 9) + std::max(operand(1), 9) + bits - 65);
  case Op::SBfe:
    return amount(2, bits) % bits == 0 ? 1 : bits - amount(2, bits) + 1;
  case Op::UCmp:
  case Op::SCmp:
    return bits - 1;
  default:
    return 1;
  }
}

unsigned Query::signs(ValueId id, unsigned depth) {
  if (function.op(id) == Op::Constant)
    return function.constantBits(id).getNumSignBits();
  if (function.op(id) != Op::ConstantVector && !mayVisit(depth))
    return 1;
  const unsigned count = signsByOperation(id, depth + 1);
  if (count > 1 && depth > 0)
    return count;
  if (depth == 0)
    visits = 0;
  return std::max(count, known(id, depth).countMinSignBits());
}

} // namespace

KnownBits knownBits(const Function &function, ValueId id) {
  return Query(function).known(id, 0);
}

unsigned signBits(const Function &function, ValueId id) {
  return Query(function).signs(id, 0);
}

} // namespace lathe::analysis
