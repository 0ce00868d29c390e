// The Wide domain's operations, on APInt.
#include "semantics/wide_domain.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>

namespace lathe::semantics {
namespace {

using llvm::APFloat;
using llvm::APInt;

const llvm::fltSemantics &semanticsOf(Format format) {
  switch (format) {
  case Format::Half:
    return APFloat::IEEEhalf();
  case Format::BFloat:
    return APFloat::BFloat();
  case Format::Float:
    return APFloat::IEEEsingle();
  case Format::Double:
    break;
  }
  return APFloat::IEEEdouble();
}

} // namespace

Wide Wide::constant(unsigned width, uint64_t number) {
  return Wide(APInt(width, number, /*isSigned=*/false, /*implicitTrunc=*/true));
}

Wide Wide::opaque(const Opaque &function, unsigned width, std::initializer_list<Wide> operands) {
  uint64_t arguments[Opaque::MaxArguments] = {};
  std::ranges::transform(operands, arguments, [](const Wide &a) { return a.word().bits; });
  return constant(width, function.compute(arguments));
}

// clang-format off
Wide select(bool condition, const Wide &a, const Wide &b) { return condition ? a : b; }
Wide operator+(const Wide &a, const Wide &b) { return Wide(a.bits + b.bits); }
Wide operator-(const Wide &a, const Wide &b) { return Wide(a.bits - b.bits); }
Wide operator*(const Wide &a, const Wide &b) { return Wide(a.bits * b.bits); }
Wide operator&(const Wide &a, const Wide &b) { return Wide(a.bits & b.bits); }
Wide operator|(const Wide &a, const Wide &b) { return Wide(a.bits | b.bits); }
Wide operator^(const Wide &a, const Wide &b) { return Wide(a.bits ^ b.bits); }
Wide operator-(const Wide &a) { return Wide(-a.bits); }
Wide operator~(const Wide &a) { return Wide(~a.bits); }
Wide operator<<(const Wide &a, const Wide &b) { return Wide(a.bits.shl(b.bits)); }
Wide operator>>(const Wide &a, const Wide &b) { return Wide(a.bits.lshr(b.bits)); }
Wide ashr(const Wide &a, const Wide &b) { return Wide(a.bits.ashr(b.bits)); }
bool operator==(const Wide &a, const Wide &b) { return a.bits == b.bits; }
bool operator!=(const Wide &a, const Wide &b) { return a.bits != b.bits; }
bool ult(const Wide &a, const Wide &b) { return a.bits.ult(b.bits); }
bool slt(const Wide &a, const Wide &b) { return a.bits.slt(b.bits); }
Wide udiv(const Wide &a, const Wide &b) { return b.bits.isZero() ? ~b : Wide(a.bits.udiv(b.bits)); }
Wide urem(const Wide &a, const Wide &b) { return b.bits.isZero() ? a : Wide(a.bits.urem(b.bits)); }
Wide srem(const Wide &a, const Wide &b) { return b.bits.isZero() ? a : Wide(a.bits.srem(b.bits)); }
Wide concat(const Wide &high, const Wide &low) { return Wide(high.bits.concat(low.bits)); }
Wide zext(const Wide &a, unsigned width) { return Wide(a.bits.zext(width)); }
Wide sext(const Wide &a, unsigned width) { return Wide(a.bits.sext(width)); }
Wide popCount(const Wide &a) { return like(a, a.bits.popcount()); }
Wide countLeadingZeros(const Wide &a) { return like(a, a.bits.countl_zero()); }
Wide countTrailingZeros(const Wide &a) { return like(a, a.bits.countr_zero()); }
Wide reverseBits(const Wide &a) { return Wide(a.bits.reverseBits()); }
// clang-format on

Wide sdiv(const Wide &a, const Wide &b) {
  const Wide quotient = udiv(absolute(a), absolute(b));
  return signBit(a ^ b) ? -quotient : quotient;
}
Wide mulHighUnsigned(const Wide &a, const Wide &b) {
  return Wide(llvm::APIntOps::mulhu(a.bits, b.bits));
}
Wide mulHighSigned(const Wide &a, const Wide &b) {
  return Wide(llvm::APIntOps::mulhs(a.bits, b.bits));
}
Wide extract(const Wide &a, unsigned low, unsigned width) {
  return Wide(a.bits.extractBits(width, low));
}

Wide floatAdd(Format format, const Wide &a, const Wide &b) {
  return Wide(floatAdd(format, a.word(), b.word()));
}
Wide floatMul(Format format, const Wide &a, const Wide &b) {
  return Wide(floatMul(format, a.word(), b.word()));
}
Wide floatDiv(Format format, const Wide &a, const Wide &b) {
  return Wide(floatDiv(format, a.word(), b.word()));
}
Wide floatFma(Format format, const Wide &a, const Wide &b, const Wide &c) {
  return Wide(floatFma(format, a.word(), b.word(), c.word()));
}
Wide floatSqrt(Format format, const Wide &a) {
  return Wide(floatSqrt(format, a.word()));
}
Wide floatLdexp(Format format, const Wide &a, const Wide &exponent) {
  const Wide narrow = exponent.width > 64 ? Wide(exponent.bits.truncSSat(64)) : exponent;
  return Wide(floatLdexp(format, a.word(), narrow.word()));
}
Wide roundToIntegral(Format format, const Wide &a, Rounding rounding) {
  return Wide(roundToIntegral(format, a.word(), rounding));
}
Wide convertFloat(Format from, Format to, const Wide &a, Rounding rounding) {
  return Wide(convertFloat(from, to, a.word(), rounding));
}

Wide integerToFloat(Format format, const Wide &a, bool isSigned) {
  APFloat number(semanticsOf(format));
  number.convertFromAPInt(a.bits, isSigned, APFloat::rmNearestTiesToEven);
  return Wide(number.bitcastToAPInt());
}

Wide floatToInteger(Format format, const Wide &a, unsigned width, bool isSigned) {
  llvm::APSInt integer(width, !isSigned);
  bool isExact = false;
  APFloat(semanticsOf(format), a.bits).convertToInteger(integer, APFloat::rmTowardZero, &isExact);
  return Wide(integer);
}

} // namespace lathe::semantics
