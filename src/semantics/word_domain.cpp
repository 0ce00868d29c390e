// The longer operations of the Word domain: the formats and roundings that the host lacks.
#include "semantics/word_domain.h"

#include <llvm/Support/MathExtras.h>

namespace lathe::semantics {
namespace {

constexpr unsigned DoubleFraction = fractionBits(Format::Double);

/// Whether to step away from zero, when `lost` is cut off and `half` would be a tie.
bool roundsAway(Rounding rounding, bool negative, bool isOdd, uint64_t lost, uint64_t half) {
  switch (rounding) {
  case Rounding::NearestEven:
    return lost > half || (lost == half && isOdd);
  case Rounding::NearestAway:
    return lost >= half;
  case Rounding::Up:
    return lost != 0 && !negative;
  case Rounding::Down:
    return lost != 0 && negative;
  case Rounding::TowardZero:
    break;
  }
  return false;
}

} // namespace

Word reverseBits(Word a) {
  return {llvm::reverseBits(a.bits) >> (64 - a.width), a.width};
}

double narrowToDouble(Format format, uint64_t bits) {
  if (format == Format::BFloat)
    return toFloat({bits << 16, 32});
  const uint64_t magnitude = floatAbs(Word{bits, 16}).bits;
  const uint64_t aligned = magnitude << (DoubleFraction - fractionBits(format));
  double number = 0;
  if (magnitude >= infinityBits(format))
    number = std::bit_cast<double>(aligned | infinityBits(Format::Double));
  else if (magnitude < smallestNormalBits(format))
    number = static_cast<double>(magnitude) * 0x1p-24;
  else
    number = std::bit_cast<double>(aligned + powerOfTwoBits(Format::Double, -exponentBias(format)));
  return std::bit_cast<double>(std::bit_cast<uint64_t>(number) | (bits & signMask(format)) << 48);
}

uint64_t roundFromDouble(Format format, double number, Rounding rounding) {
  const bool negative = std::signbit(number);
  const uint64_t sign = negative ? signMask(format) : 0;
  const uint64_t magnitude = std::bit_cast<uint64_t>(std::fabs(number));
  const uint64_t fraction = magnitude & llvm::maskTrailingOnes<uint64_t>(DoubleFraction);
  const unsigned dropped = DoubleFraction - fractionBits(format);
  if (std::isnan(number))
    return sign | quietNaNBits(format) | fraction >> dropped;
  if (std::isinf(number))
    return sign | infinityBits(format);
  if (magnitude == 0)
    return sign;

  const int exponent = static_cast<int>(magnitude >> DoubleFraction) -
                       exponentBias(Format::Double) + exponentBias(format);
  if (exponent > 2 * exponentBias(format))
    return sign | (infinityBits(format) - 1 + roundsAway(rounding, negative, true, 2, 1));

  // The leading one adds 1 to the exponent field, and so does a carry out of the fraction.
  const uint64_t significand = fraction | smallestNormalBits(Format::Double);
  const unsigned shift = std::min(dropped + std::max(1 - exponent, 0), 63U);
  const uint64_t kept = significand >> shift;
  const uint64_t lost = significand - (kept << shift);
  const uint64_t field = static_cast<uint64_t>(std::max(exponent - 1, 0)) << fractionBits(format);
  const bool away = roundsAway(rounding, negative, kept & 1, lost, uint64_t{1} << (shift - 1));
  return sign | (field + kept + away);
}

Word narrowFma(Format format, Word a, Word b, Word c) {
  // The product is exact. Rounding the sum to odd makes the second rounding harmless.
  const double product = toDouble(format, a) * toDouble(format, b);
  const double addend = toDouble(format, c);
  double sum = product + addend;
  const double fromAddend = sum - product;
  const double error = (product - (sum - fromAddend)) + (addend - fromAddend);
  if (std::isfinite(sum) && error != 0 && std::bit_cast<uint64_t>(sum) % 2 == 0)
    sum = std::nextafter(sum, std::copysign(HUGE_VAL, error));
  return fromDouble(format, sum);
}

Word floatLdexp(Format format, Word a, Word exponent) {
  const int limit = 4 * exponentBias(format);
  const auto amount = static_cast<int>(std::clamp<int64_t>(exponent.signedValue(), -limit, limit));
  return quiet(format, fromDouble(format, std::ldexp(toDouble(format, a), amount)));
}

Word roundToIntegral(Format format, Word a, Rounding rounding) {
  if (isNaN(format, a))
    return quiet(format, a);
  const double number = toDouble(format, a);
  switch (rounding) {
  case Rounding::NearestEven:
    return fromDouble(format, std::nearbyint(number));
  case Rounding::NearestAway:
    return fromDouble(format, std::round(number));
  case Rounding::Up:
    return fromDouble(format, std::ceil(number));
  case Rounding::Down:
    return fromDouble(format, std::floor(number));
  case Rounding::TowardZero:
    break;
  }
  return fromDouble(format, std::trunc(number));
}

Word integerToFloat(Format format, Word a, bool isSigned) {
  const bool negative = isSigned && signBit(a);
  uint64_t magnitude = (negative ? -a : a).bits;
  // Bits that a double cannot hold become one sticky bit, so that only one rounding counts.
  constexpr uint64_t Sticky = uint64_t{1} << 11;
  if (format != Format::Double && magnitude >> 53 != 0 && magnitude % Sticky != 0)
    magnitude = (magnitude & -Sticky) | Sticky;
  const auto number = static_cast<double>(magnitude);
  return fromDouble(format, negative ? -number : number);
}

Word floatToInteger(Format format, Word a, unsigned width, bool isSigned) {
  const double number = toDouble(format, a);
  const auto limit = std::bit_cast<double>(powerOfTwoBits(Format::Double, width - isSigned));
  if (std::isnan(number) || (!isSigned && number <= 0))
    return {0, width};
  if (number >= limit)
    return isSigned ? signedMax<Word>(width) : allOnes<Word>(width);
  if (number <= -limit)
    return signedMin<Word>(width);
  return Word::constant(width,
                        isSigned ? static_cast<int64_t>(number) : static_cast<uint64_t>(number));
}

} // namespace lathe::semantics
