// From facts about operands to facts about the result. Bounds are computed without overflow, in 128
// bits, and then wrapped, or cut off where a flag makes wrapping poison.
#include "analysis/fact.h"

namespace lathe::analysis {
namespace {

using namespace ir;
using llvm::maskTrailingOnes;

struct Interval {
  Int128 low;
  Int128 high;
};

/// The exact result of an operation, read as unsigned and as signed.
struct Exact {
  Interval asUnsigned;
  Interval asSigned;
};

Interval unsignedOf(const Fact &fact) {
  return {fact.umin, fact.umax};
}

Interval signedOf(const Fact &fact) {
  return {fact.smin, fact.smax};
}

Fact wrapped(unsigned bits, Interval interval) {
  return Fact::fromRange(bits, interval.low, interval.high);
}

Interval clamped(Interval interval, Interval limits) {
  return {std::clamp(interval.low, limits.low, limits.high),
          std::clamp(interval.high, limits.low, limits.high)};
}

bool isWithin(Interval interval, Interval limits) {
  return interval.low >= limits.low && interval.high <= limits.high;
}

Interval product(Interval a, Interval b) {
  // Two unsigned 64-bit numbers can overflow even this type. Any bound so high means wrapping.
  const auto times = [](Int128 x, Int128 y) {
    constexpr Int128 Huge = Int128{1} << 126;
    if (x < 0 || y < 0)
      return x * y;
    const auto exact = static_cast<unsigned __int128>(x) * static_cast<unsigned __int128>(y);
    return static_cast<Int128>(std::min<unsigned __int128>(exact, Huge));
  };
  if (a.low >= 0 && b.low >= 0) {
    const Int128 low = times(a.low, b.low);
    const Int128 high = times(a.high, b.high);
    return {high >> 126 != 0 ? std::min(low, Int128{1} << 64) : low, high};
  }
  const auto [low, high] = std::minmax(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

/// Larger amounts give poison.
Interval shiftAmounts(const Fact &amount) {
  return clamped(unsignedOf(amount), {0, amount.bits - 1});
}

Exact exactResult(Op op, const Fact &a, const Fact &b) {
  const auto apply = [&](Interval x, Interval y) -> Interval {
    if (op == Op::Add)
      return {x.low + y.low, x.high + y.high};
    if (op == Op::Sub)
      return {x.low - y.high, x.high - y.low};
    if (op == Op::Mul)
      return product(x, y);
    const Interval amounts = shiftAmounts(b);
    return product(x, {Int128{1} << amounts.low, Int128{1} << amounts.high});
  };
  return {apply(unsignedOf(a), unsignedOf(b)), apply(signedOf(a), signedOf(b))};
}

Fact withFlags(unsigned bits, Exact exact, unsigned flags) {
  const Fact all = Fact::unknown(bits);
  if ((flags & flag::NoUnsignedWrap) != 0)
    exact.asUnsigned = clamped(exact.asUnsigned, unsignedOf(all));
  if ((flags & flag::NoSignedWrap) != 0)
    exact.asSigned = clamped(exact.asSigned, signedOf(all));
  return wrapped(bits, exact.asUnsigned).meet(wrapped(bits, exact.asSigned));
}

/// The same fact with more bits known.
Fact withBits(const Fact &fact, uint64_t zeros, uint64_t ones) {
  Fact known = fact;
  known.zeros = zeros & fact.mask();
  known.ones = ones & fact.mask();
  return (known.zeros | known.ones) == 0 ? fact : fact.meet(known);
}

/// A carry is known where the least and the greatest sum agree on it.
Fact sum(const Value &value, const Fact &a, const Fact &b, bool subtracts) {
  const uint64_t bZeros = subtracts ? b.ones : b.zeros;
  const uint64_t bOnes = subtracts ? b.zeros : b.ones;
  const uint64_t least = a.ones + bOnes + (subtracts ? 1 : 0);
  const uint64_t greatest = ~a.zeros + ~bZeros + (subtracts ? 1 : 0);
  const uint64_t carriesAgree = ~((least ^ a.ones ^ bOnes) ^ (greatest ^ a.zeros ^ bZeros));
  const uint64_t known = (a.zeros | a.ones) & (bZeros | bOnes) & carriesAgree;
  const Fact range =
      withFlags(a.bits, exactResult(subtracts ? Op::Sub : Op::Add, a, b), value.flags);
  return withBits(range, ~least & known, least & known);
}

Fact multiply(const Fact &a, const Fact &b, unsigned flags) {
  const unsigned aKnown = std::countr_one(a.zeros | a.ones);
  const unsigned bKnown = std::countr_one(b.zeros | b.ones);
  const uint64_t known = maskTrailingOnes<uint64_t>(
      std::min({a.bits, aKnown + b.trailingZeros(), bKnown + a.trailingZeros()}));
  const uint64_t low = a.ones * b.ones;
  const Fact result =
      withBits(withFlags(a.bits, exactResult(Op::Mul, a, b), flags), ~low & known, low & known);
  const bool isNonZero = a.isNonZero() && b.isNonZero() && (flags & flag::NoSignedWrap) != 0;
  return isNonZero ? result.where(IntPredicate::Ne, Fact::constant(a.bits, 0)) : result;
}

Fact shift(const Value &value, const Fact &a, const Fact &b) {
  const auto [least, most] = shiftAmounts(b);
  const bool isFixed = least == most;
  if (value.op == Op::Shl) {
    const Fact range = withFlags(a.bits, exactResult(Op::Shl, a, b), value.flags);
    const unsigned lowZeros = std::min<unsigned>(a.bits, a.trailingZeros() + least);
    return withBits(range, maskTrailingOnes<uint64_t>(lowZeros) | (isFixed ? a.zeros << least : 0),
                    isFixed ? a.ones << least : 0);
  }
  const Interval x = value.op == Op::LShr ? unsignedOf(a) : signedOf(a);
  const Fact range = Fact::fromRange(a.bits, std::min(x.low >> least, x.low >> most),
                                     std::max(x.high >> least, x.high >> most));
  return isFixed ? withBits(range, a.zeros >> least, a.ones >> least) : range;
}

Fact funnelShift(Op op, const Fact &high, const Fact &low, const Fact &amount) {
  if (!amount.isConstant())
    return Fact::unknown(high.bits);
  const unsigned by = amount.umin % high.bits;
  if (by == 0)
    return op == Op::FShl ? high : low;
  const unsigned left = op == Op::FShl ? by : high.bits - by;
  const auto joined = [&](uint64_t a, uint64_t b) { return a << left | b >> (high.bits - left); };
  return Fact::fromBits(high.bits, joined(high.zeros, low.zeros), joined(high.ones, low.ones));
}

Int128 greatestMagnitude(const Fact &fact) {
  return std::max(-Int128{fact.smin}, Int128{fact.smax});
}

/// A divisor of zero is undefined behaviour, so it counts as one.
Fact divide(Op op, const Fact &a, const Fact &b) {
  const uint64_t leastDivisor = std::max<uint64_t>(b.umin, 1);
  if (op == Op::UDiv)
    return Fact::fromRange(a.bits, a.umin / std::max<uint64_t>(b.umax, 1), a.umax / leastDivisor);
  if (op == Op::SDiv && b.smin >= 0) {
    const int64_t divisor = std::max<int64_t>(b.smin, 1);
    return Fact::fromRange(a.bits, std::min<int64_t>(a.smin / divisor, 0),
                           std::max<int64_t>(a.smax / divisor, 0));
  }
  if (op == Op::SDiv)
    return Fact::fromRange(a.bits, -greatestMagnitude(a), greatestMagnitude(a));
  const Int128 limit = (op == Op::URem ? b.umax : greatestMagnitude(b)) - 1;
  const Interval x = op == Op::URem ? unsignedOf(a) : signedOf(a);
  const uint64_t kept = maskTrailingOnes<uint64_t>(b.trailingZeros());
  return withBits(Fact::fromRange(a.bits, std::max(std::min<Int128>(x.low, 0), -limit),
                                  std::min(std::max<Int128>(x.high, 0), limit)),
                  a.zeros & kept, a.ones & kept);
}

Fact logic(Op op, const Fact &a, const Fact &b) {
  // The result has as many sign bits as both operands.
  const Int128 limit = Int128{1} << (std::max(a.signedWidth(), b.signedWidth()) - 1);
  Fact result = Fact::unknown(a.bits);
  result.smin = -limit;
  result.smax = limit - 1;
  if (op == Op::And) {
    result.zeros = a.zeros | b.zeros;
    result.ones = a.ones & b.ones;
    result.umax = std::min(a.umax, b.umax);
  } else if (op == Op::Or) {
    result.zeros = a.zeros & b.zeros;
    result.ones = a.ones | b.ones;
    result.umin = std::max(a.umin, b.umin);
    result.umax = std::min(Int128{result.umax}, Int128{a.umax} + b.umax);
  } else if (b.ones == b.mask()) {
    return {a.bits, a.ones, a.zeros, a.mask() - a.umax, a.mask() - a.umin, ~a.smax, ~a.smin};
  } else {
    result.zeros = (a.zeros & b.zeros) | (a.ones & b.ones);
    result.ones = (a.zeros & b.ones) | (a.ones & b.zeros);
  }
  return Fact::unknown(a.bits).meet(result);
}

Fact extreme(IntPredicate order, const Fact &a, const Fact &b) {
  return a.join(b).where(order, a).where(order, b);
}

Fact saturate(Op op, bool isSigned, const Fact &a, const Fact &b) {
  const Exact exact = exactResult(op, a, b);
  const Fact all = Fact::unknown(a.bits);
  return wrapped(a.bits, isSigned ? clamped(exact.asSigned, signedOf(all))
                                  : clamped(exact.asUnsigned, unsignedOf(all)));
}

Fact overflows(Op op, bool isSigned, const Fact &a, const Fact &b) {
  const Exact exact = exactResult(op, a, b);
  const Interval result = isSigned ? exact.asSigned : exact.asUnsigned;
  const Interval limits = (isSigned ? signedOf : unsignedOf)(Fact::unknown(a.bits));
  if (result.low > limits.high || result.high < limits.low)
    return Fact::constant(1, 1);
  return isWithin(result, limits) ? Fact::constant(1, 0) : Fact::unknown(1);
}

Fact resize(const Fact &a, unsigned bits, unsigned flags = 0) {
  if (bits > a.bits)
    return withBits(wrapped(bits, unsignedOf(a)), a.zeros, a.ones);
  return withBits(withFlags(bits, {unsignedOf(a), signedOf(a)}, flags), a.zeros, a.ones);
}

Fact signExtend(const Fact &a, unsigned bits) {
  const auto extended = [&](uint64_t value) {
    return llvm::SignExtend64(value, a.bits) & Fact::maskOf(bits);
  };
  return {bits,  extended(a.zeros), extended(a.ones), extended(a.umin), extended(a.umax), a.smin,
          a.smax};
}

Fact absolute(const Fact &a, const Fact &minimumIsPoison) {
  Int128 high = greatestMagnitude(a);
  if (minimumIsPoison.isNonZero())
    high = std::min<Int128>(high, llvm::maxIntN(a.bits));
  const Int128 low = std::max({Int128{a.smin}, -Int128{a.smax}, Int128{a.isNonZero() ? 1 : 0}});
  return withBits(Fact::fromRange(a.bits, low, high), maskTrailingOnes<uint64_t>(a.trailingZeros()),
                  0);
}

Fact countZeros(Op op, const Fact &a, const Fact &zeroIsPoison) {
  const unsigned most = zeroIsPoison.isNonZero() ? a.bits - 1 : a.bits;
  if (op == Op::Ctlz)
    return Fact::fromRange(a.bits, a.bits - a.unsignedWidth(),
                           std::min<unsigned>(most, a.bits - std::bit_width(a.umin)));
  const unsigned highestBit = a.isNonZero() ? a.unsignedWidth() - 1 : most;
  return Fact::fromRange(a.bits, a.trailingZeros(),
                         std::min<unsigned>(highestBit, std::countr_zero(a.ones)));
}

Fact reverse(Op op, const Fact &a) {
  const auto reversed = [&](uint64_t value) {
    return (op == Op::BSwap ? llvm::byteswap(value) : llvm::reverseBits(value)) >> (64 - a.bits);
  };
  const Fact result = Fact::fromBits(a.bits, reversed(a.zeros), reversed(a.ones));
  return a.isNonZero() ? result.where(IntPredicate::Ne, Fact::constant(a.bits, 0)) : result;
}

Fact bitField(Op op, const Fact &a, const Fact &offset, const Fact &width) {
  if (!width.isConstant() || width.umin == 0 || width.umin >= a.bits)
    return Fact::unknown(a.bits);
  Fact field = Fact::unknown(width.umin);
  if (offset.isConstant() && offset.umin <= a.bits - width.umin)
    field = Fact::fromBits(width.umin, a.zeros >> offset.umin, a.ones >> offset.umin);
  return op == Op::UBfe ? resize(field, a.bits) : signExtend(field, a.bits);
}

/// The steps that expansion and lowering make.
Fact transferMachineStep(const Value &value, llvm::ArrayRef<Fact> operands) {
  const unsigned bits = value.type.bits;
  const Fact &a = operands.front();
  const Fact &b = operands.back();
  switch (value.op) {
  case Op::Low:
    return resize(a, bits);
  case Op::High:
    return withBits(Fact::fromRange(bits, a.umin >> 32, a.umax >> 32)
                        .meet(Fact::fromRange(bits, a.smin >> 32, a.smax >> 32)),
                    a.zeros >> 32, a.ones >> 32);
  case Op::Pair:
    return withBits(Fact::fromRange(bits, b.umin << 32 | a.umin, b.umax << 32 | a.umax),
                    b.zeros << 32 | a.zeros, b.ones << 32 | a.ones);
  case Op::UMulHigh:
    return Fact::fromRange(bits, 0, static_cast<unsigned __int128>(a.umax) * b.umax >> bits);
  case Op::SMulHigh: {
    const Interval exact = product(signedOf(a), signedOf(b));
    return Fact::fromRange(bits, exact.low >> bits, exact.high >> bits);
  }
  case Op::MulU24:
    return multiply(resize(resize(a, 24), bits), resize(resize(b, 24), bits), 0);
  case Op::MulI24:
    return multiply(signExtend(resize(a, 24), bits), signExtend(resize(b, 24), bits), 0);
  case Op::UBfe:
  case Op::SBfe:
    return bitField(value.op, a, operands[1], b);
  default:
    return Fact::unknown(bits);
  }
}

} // namespace

Fact transfer(const Value &value, llvm::ArrayRef<Fact> operands) {
  const unsigned bits = value.type.bits;
  const Fact &a = operands[0];
  const Fact &b = operands[operands.size() > 1 ? 1 : 0];
  switch (value.op) {
  case Op::Add:
  case Op::PtrAdd:
  case Op::Sub:
    return sum(value, a, b, value.op == Op::Sub);
  case Op::Mul:
    return multiply(a, b, value.flags);
  case Op::UDiv:
  case Op::SDiv:
  case Op::URem:
  case Op::SRem:
    return divide(value.op, a, b);
  case Op::And:
  case Op::Or:
  case Op::Xor:
    return logic(value.op, a, b);
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return shift(value, a, b);
  case Op::FShl:
  case Op::FShr:
    return funnelShift(value.op, a, b, operands[2]);
  case Op::ICmp: {
    const std::optional<bool> outcome = decide(value.intPredicate(), a, b);
    return outcome ? Fact::constant(1, *outcome ? 1 : 0) : Fact::unknown(1);
  }
  case Op::Select:
    return a.isConstant() ? operands[a.isNonZero() ? 1 : 2] : b.join(operands[2]);
  case Op::SMin:
    return extreme(IntPredicate::Sle, a, b);
  case Op::SMax:
    return extreme(IntPredicate::Sge, a, b);
  case Op::UMin:
    return extreme(IntPredicate::Ule, a, b);
  case Op::UMax:
    return extreme(IntPredicate::Uge, a, b);
  case Op::Abs:
    return absolute(a, b);
  case Op::Ctlz:
  case Op::Cttz:
    return countZeros(value.op, a, b);
  case Op::Ctpop:
    return Fact::fromRange(bits, std::max(std::popcount(a.ones), a.isNonZero() ? 1 : 0),
                           bits - std::popcount(a.zeros));
  case Op::BSwap:
  case Op::BitReverse:
    return reverse(value.op, a);
  case Op::UAddSat:
  case Op::SAddSat:
    return saturate(Op::Add, value.op == Op::SAddSat, a, b);
  case Op::USubSat:
  case Op::SSubSat:
    return saturate(Op::Sub, value.op == Op::SSubSat, a, b);
  case Op::UCmp:
  case Op::SCmp:
    return Fact::fromRange(bits, -1, 1);
  case Op::UAddOverflow:
  case Op::SAddOverflow:
    return overflows(Op::Add, value.op == Op::SAddOverflow, a, b);
  case Op::USubOverflow:
  case Op::SSubOverflow:
    return overflows(Op::Sub, value.op == Op::SSubOverflow, a, b);
  case Op::UMulOverflow:
  case Op::SMulOverflow:
    return overflows(Op::Mul, value.op == Op::SMulOverflow, a, b);
  case Op::ZExt:
    return resize(value.hasFlags(flag::NonNegative) ? withBits(a, a.signBit(), 0) : a, bits);
  case Op::Trunc:
  case Op::PtrToInt:
  case Op::IntToPtr:
    return resize(a, bits, value.flags);
  case Op::SExt:
    return signExtend(a, bits);
  default:
    return transferMachineStep(value, operands);
  }
}

uint16_t provenFlags(Op op, const Fact &left, const Fact &right) {
  if (op == Op::Or)
    return (left.zeros | right.zeros) == left.mask() ? flag::Disjoint : 0;
  if (op == Op::ZExt)
    return left.isNonNegative() ? flag::NonNegative : 0;
  if (op == Op::LShr || op == Op::AShr)
    return right.umax <= left.trailingZeros() ? flag::Exact : 0;
  if (op != Op::Add && op != Op::Sub && op != Op::Mul && op != Op::Shl)
    return 0;
  const Exact exact = exactResult(op, left, right);
  const Fact all = Fact::unknown(left.bits);
  return (isWithin(exact.asUnsigned, unsignedOf(all)) ? flag::NoUnsignedWrap : 0) |
         (isWithin(exact.asSigned, signedOf(all)) ? flag::NoSignedWrap : 0);
}

} // namespace lathe::analysis
