// The fast concrete domain: at most 64 bits, computed with the host's integers and floats.
#pragma once

#include "semantics/floats.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lathe::semantics {

struct Word {
  using Bool = bool;

  /// Zero above the width.
  uint64_t bits = 0;
  /// 1 to 64.
  unsigned width = 1;

  LATHE_INLINE static Word constant(unsigned width, uint64_t number) {
    return {number & (~uint64_t{0} >> (64 - width)), width};
  }
  LATHE_INLINE static Word fromBool(bool condition) { return {condition, 1}; }
  static Word opaque(const Opaque &function, unsigned width, std::initializer_list<Word> operands) {
    uint64_t arguments[Opaque::MaxArguments] = {};
    std::ranges::transform(operands, arguments, &Word::bits);
    return constant(width, function.compute(arguments));
  }

  LATHE_INLINE int64_t signedValue() const {
    return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
  }
};

LATHE_INLINE Word select(bool condition, Word a, Word b) {
  return {condition ? a.bits : b.bits, a.width};
}

// clang-format off
LATHE_INLINE Word operator+(Word a, Word b) { return like(a, a.bits + b.bits); }
LATHE_INLINE Word operator-(Word a, Word b) { return like(a, a.bits - b.bits); }
LATHE_INLINE Word operator*(Word a, Word b) { return like(a, a.bits * b.bits); }
LATHE_INLINE Word operator&(Word a, Word b) { return {a.bits & b.bits, a.width}; }
LATHE_INLINE Word operator|(Word a, Word b) { return {a.bits | b.bits, a.width}; }
LATHE_INLINE Word operator^(Word a, Word b) { return {a.bits ^ b.bits, a.width}; }
LATHE_INLINE Word operator-(Word a) { return like(a, -a.bits); }
LATHE_INLINE Word operator~(Word a) { return like(a, ~a.bits); }
LATHE_INLINE Word operator<<(Word a, Word b) { return like(a, b.bits < 64 ? a.bits << b.bits : 0); }
LATHE_INLINE Word operator>>(Word a, Word b) { return like(a, b.bits < 64 ? a.bits >> b.bits : 0); }
LATHE_INLINE bool operator==(Word a, Word b) { return a.bits == b.bits; }
LATHE_INLINE bool operator!=(Word a, Word b) { return a.bits != b.bits; }
LATHE_INLINE bool ult(Word a, Word b) { return a.bits < b.bits; }
LATHE_INLINE bool slt(Word a, Word b) { return a.signedValue() < b.signedValue(); }
LATHE_INLINE Word udiv(Word a, Word b) { return like(a, b.bits == 0 ? ~0ULL : a.bits / b.bits); }
LATHE_INLINE Word urem(Word a, Word b) { return b.bits == 0 ? a : like(a, a.bits % b.bits); }
LATHE_INLINE Word zext(Word a, unsigned width) { return {a.bits, width}; }
LATHE_INLINE Word sext(Word a, unsigned width) { return Word::constant(width, a.signedValue()); }
LATHE_INLINE Word popCount(Word a) { return like(a, std::popcount(a.bits)); }
// clang-format on

LATHE_INLINE Word ashr(Word a, Word b) {
  return like(a, a.signedValue() >> std::min<uint64_t>(b.bits, 63));
}
LATHE_INLINE Word extract(Word a, unsigned low, unsigned width) {
  return Word::constant(width, a.bits >> low);
}
LATHE_INLINE Word concat(Word high, Word low) {
  return {high.bits << low.width | low.bits, high.width + low.width};
}
LATHE_INLINE Word sdiv(Word a, Word b) {
  const Word quotient = udiv(absolute(a), absolute(b));
  return signBit(a ^ b) ? -quotient : quotient;
}
LATHE_INLINE Word srem(Word a, Word b) {
  const Word remainder = urem(absolute(a), absolute(b));
  return signBit(a) ? -remainder : remainder;
}
LATHE_INLINE Word mulHighUnsigned(Word a, Word b) {
  return like(a, static_cast<__uint128_t>(a.bits) * b.bits >> a.width);
}
LATHE_INLINE Word mulHighSigned(Word a, Word b) {
  return like(a, static_cast<__int128_t>(a.signedValue()) * b.signedValue() >> a.width);
}
LATHE_INLINE Word countLeadingZeros(Word a) {
  return like(a, a.width - std::bit_width(a.bits));
}
LATHE_INLINE Word countTrailingZeros(Word a) {
  return like(a, a.bits == 0 ? a.width : std::countr_zero(a.bits));
}
Word reverseBits(Word a);

/// A double holds every half, bfloat and float exactly.
double narrowToDouble(Format format, uint64_t bits);
uint64_t roundFromDouble(Format format, double number, Rounding rounding);

LATHE_INLINE float toFloat(Word a) {
  return std::bit_cast<float>(static_cast<uint32_t>(a.bits));
}
LATHE_INLINE Word fromFloat(float number) {
  return {std::bit_cast<uint32_t>(number), 32};
}
LATHE_INLINE double toDouble(Format format, Word a) {
  if (format == Format::Double)
    return std::bit_cast<double>(a.bits);
  return format == Format::Float ? toFloat(a) : narrowToDouble(format, a.bits);
}
LATHE_INLINE Word fromDouble(Format format, double number,
                             Rounding rounding = Rounding::NearestEven) {
  if (format == Format::Double)
    return {std::bit_cast<uint64_t>(number), 64};
  if (format == Format::Float && rounding == Rounding::NearestEven)
    return fromFloat(static_cast<float>(number));
  return {roundFromDouble(format, number, rounding), widthOf(format)};
}

// Rounding twice is harmless for these four, since a double has over twice the precision.
LATHE_INLINE Word floatAdd(Format format, Word a, Word b) {
  return fromDouble(format, toDouble(format, a) + toDouble(format, b));
}
LATHE_INLINE Word floatMul(Format format, Word a, Word b) {
  return fromDouble(format, toDouble(format, a) * toDouble(format, b));
}
LATHE_INLINE Word floatDiv(Format format, Word a, Word b) {
  return fromDouble(format, toDouble(format, a) / toDouble(format, b));
}
LATHE_INLINE Word floatSqrt(Format format, Word a) {
  return fromDouble(format, std::sqrt(toDouble(format, a)));
}

Word narrowFma(Format format, Word a, Word b, Word c);
LATHE_INLINE Word floatFma(Format format, Word a, Word b, Word c) {
  if (format == Format::Float)
    return fromFloat(std::fma(toFloat(a), toFloat(b), toFloat(c)));
  if (format != Format::Double)
    return narrowFma(format, a, b, c);
  return fromDouble(format,
                    std::fma(toDouble(format, a), toDouble(format, b), toDouble(format, c)));
}

LATHE_INLINE Word convertFloat(Format from, Format to, Word a,
                               Rounding rounding = Rounding::NearestEven) {
  return quiet(to, fromDouble(to, toDouble(from, a), rounding));
}
Word floatLdexp(Format format, Word a, Word exponent);
Word roundToIntegral(Format format, Word a, Rounding rounding);
Word integerToFloat(Format format, Word a, bool isSigned);
Word floatToInteger(Format format, Word a, unsigned width, bool isSigned);

static_assert(Domain<Word>);

} // namespace lathe::semantics
