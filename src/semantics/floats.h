// The layout of each float format, and the operations on floats that need only their bits.
#pragma once

#include "semantics/domain.h"

namespace lathe::semantics {

constexpr unsigned widthOf(Format format) {
  return format == Format::Double ? 64 : format == Format::Float ? 32 : 16;
}
constexpr unsigned fractionBits(Format format) {
  constexpr unsigned bits[] = {10, 7, 23, 52};
  return bits[static_cast<unsigned>(format)];
}
constexpr unsigned exponentBits(Format format) {
  return widthOf(format) - 1 - fractionBits(format);
}
constexpr int exponentBias(Format format) {
  return (1 << (exponentBits(format) - 1)) - 1;
}
constexpr uint64_t signMask(Format format) {
  return uint64_t{1} << (widthOf(format) - 1);
}
constexpr uint64_t smallestNormalBits(Format format) {
  return uint64_t{1} << fractionBits(format);
}
constexpr uint64_t infinityBits(Format format) {
  return signMask(format) - smallestNormalBits(format);
}
constexpr uint64_t quietBit(Format format) {
  return smallestNormalBits(format) >> 1;
}
constexpr uint64_t quietNaNBits(Format format) {
  return infinityBits(format) | quietBit(format);
}
constexpr uint64_t powerOfTwoBits(Format format, int exponent) {
  return static_cast<uint64_t>(exponentBias(format) + exponent) << fractionBits(format);
}
constexpr uint64_t oneBits(Format format) {
  return powerOfTwoBits(format, 0);
}

template <BitVector B> LATHE_INLINE B floatAbs(const B &a) {
  return a & signedMax<B>(a.width);
}
template <BitVector B> LATHE_INLINE B floatNegate(const B &a) {
  return a ^ signedMin<B>(a.width);
}
template <BitVector B> LATHE_INLINE B copySign(const B &magnitude, const B &sign) {
  return floatAbs(magnitude) | (sign & signedMin<B>(sign.width));
}
template <BitVector B> LATHE_INLINE B floatSub(Format format, const B &a, const B &b) {
  return floatAdd(format, a, floatNegate(b));
}

template <BitVector B> LATHE_INLINE Bool<B> isNaN(Format format, const B &a) {
  return ugt(floatAbs(a), like(a, infinityBits(format)));
}
template <BitVector B> LATHE_INLINE Bool<B> isSignalingNaN(Format format, const B &a) {
  return isNaN(format, a) && (a & quietBit(format)) == 0;
}
template <BitVector B> LATHE_INLINE Bool<B> isInfinite(Format format, const B &a) {
  return floatAbs(a) == infinityBits(format);
}
template <BitVector B> LATHE_INLINE Bool<B> isFinite(Format format, const B &a) {
  return ult(floatAbs(a), like(a, infinityBits(format)));
}
template <BitVector B> LATHE_INLINE Bool<B> isFloatZero(const B &a) {
  return floatAbs(a) == 0;
}
template <BitVector B> LATHE_INLINE Bool<B> isSubnormal(Format format, const B &a) {
  return (a & infinityBits(format)) == 0 && !isFloatZero(a);
}

/// Turns a subnormal into the zero of its sign, if `flush` is set.
template <BitVector B> LATHE_INLINE B flushSubnormal(Format format, const B &a, bool flush = true) {
  return flush ? select((a & infinityBits(format)) == 0, a & signMask(format), a) : a;
}
template <BitVector B> LATHE_INLINE B quiet(Format format, const B &a) {
  return select(isNaN(format, a), a | quietBit(format), a);
}

/// Orders floats other than NaNs, with -0 below +0.
template <BitVector B> LATHE_INLINE Bool<B> totallyLess(const B &a, const B &b) {
  const auto key = [](const B &x) { return x ^ (ashr(x, x.width - 1) >> 1); };
  return slt(key(a), key(b));
}

/// `outcomes` is a set, as in LLVM's predicates: bit 0 is equal, 1 greater, 2 less, 3 unordered.
template <BitVector B>
LATHE_INLINE Bool<B> floatCompare(Format format, unsigned outcomes, const B &a, const B &b) {
  const auto wants = [&](unsigned bit) { return Bool<B>((outcomes >> bit & 1) != 0); };
  const Bool<B> unordered = isNaN(format, a) || isNaN(format, b);
  const Bool<B> equal = a == b || isFloatZero(a | b);
  const Bool<B> less = totallyLess(a, b);
  const Bool<B> ordered =
      (equal && wants(0)) || (!equal && ((!less && wants(1)) || (less && wants(2))));
  return (unordered && wants(3)) || (!unordered && ordered);
}
template <BitVector B> LATHE_INLINE Bool<B> floatEqual(Format format, const B &a, const B &b) {
  return floatCompare(format, 1, a, b);
}
template <BitVector B> LATHE_INLINE Bool<B> floatLess(Format format, const B &a, const B &b) {
  return floatCompare(format, 4, a, b);
}

/// Whether `mask` has the bit of a's class: sNaN, qNaN, then from -infinity up to +infinity.
template <BitVector B> Bool<B> isInClass(Format format, const B &a, const B &mask) {
  const auto index = [](unsigned number) { return B::constant(4, number); };
  const B size = select(
      isFloatZero(a), index(0),
      select(isSubnormal(format, a), index(1), select(isInfinite(format, a), index(3), index(2))));
  const B ofNumber = select(signBit(a), index(5) - size, index(6) + size);
  const B ofNaN = select(isSignalingNaN(format, a), index(0), index(1));
  return testBit(mask >> select(isNaN(format, a), ofNaN, ofNumber), 0);
}

/// The smaller or larger operand, with -0 below +0. Any NaN loses to a number.
template <BitVector B>
LATHE_INLINE B minOrMaxNumber(Format format, bool isMax, const B &a, const B &b) {
  const B ofNumbers = select(isMax ? totallyLess(b, a) : totallyLess(a, b), a, b);
  return select(isNaN(format, a), quiet(format, b), select(isNaN(format, b), a, ofNumbers));
}

/// The e, as 32 bits, for which |a| / 2^e is in [0.5, 1). It is 0 for zeros, infinities and NaNs.
template <BitVector B> B frexpExponent(Format format, const B &a) {
  const B field = zext(extract(a, fractionBits(format), exponentBits(format)), 32);
  const B zeros = resize(countLeadingZeros(truncate(a, fractionBits(format))), 32);
  const B exponent = select(field == 0, -zeros, field) - (exponentBias(format) - 1);
  return select(isFinite(format, a) && !isFloatZero(a), exponent, like(exponent, 0));
}

/// a / 2^frexpExponent(a).
template <BitVector B> B frexpMantissa(Format format, const B &a) {
  const B fraction = truncate(a, fractionBits(format));
  const B normalized = fraction << countLeadingZeros(fraction) << 1;
  const B mantissa = zext(select(isSubnormal(format, a), normalized, fraction), a.width) |
                     powerOfTwoBits(format, -1) | (a & signMask(format));
  return select(isFinite(format, a) && !isFloatZero(a), mantissa, quiet(format, a));
}

} // namespace lathe::semantics
