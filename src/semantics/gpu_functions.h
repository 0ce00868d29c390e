// What single GPU instructions compute, for both the amdgcn intrinsics and the machine meanings
// (RDNA3 ISA, chapter 16). Flushing by the denormal mode is left to the caller.
#pragma once

#include "semantics/floats.h"

namespace lathe::semantics {

/// Each takes the format and then the operands, and rounds correctly or nearly so.
namespace opaque {
extern const Opaque Rcp, Rsq, Sqrt, Exp2, Log2, SinOfTurns, CosOfTurns;
extern const Opaque Exp, Exp10, Log, Log10, Pow, Sin, Cos, Remainder;
extern const Opaque DivScale, DivScaleFlag, DivFmas, TrigPreop;
} // namespace opaque

template <BitVector B, typename... More>
B applyOpaque(const Opaque &function, Format format, const B &a, const More &...more) {
  return B::opaque(function, widthOf(format),
                   {B::constant(2, static_cast<unsigned>(format)), a, more...});
}

/// The transcendental unit flushes single-precision subnormals in every mode.
template <BitVector B> B transcendental(const Opaque &function, Format format, const B &a) {
  const bool flush = format == Format::Float;
  return flushSubnormal(format, applyOpaque(function, format, flushSubnormal(format, a, flush)),
                        flush);
}

template <BitVector B> B nativeRcp(Format format, const B &a) {
  return transcendental(opaque::Rcp, format, a);
}
template <BitVector B> B nativeRsq(Format format, const B &a) {
  return transcendental(opaque::Rsq, format, a);
}
template <BitVector B> B nativeSqrt(Format format, const B &a) {
  return transcendental(opaque::Sqrt, format, a);
}
template <BitVector B> B nativeExp2(Format format, const B &a) {
  return transcendental(opaque::Exp2, format, a);
}
template <BitVector B> B nativeLog2(Format format, const B &a) {
  return transcendental(opaque::Log2, format, a);
}
/// The argument counts whole turns.
template <BitVector B> B nativeSin(Format format, const B &a) {
  return applyOpaque(opaque::SinOfTurns, format, a);
}
template <BitVector B> B nativeCos(Format format, const B &a) {
  return applyOpaque(opaque::CosOfTurns, format, a);
}

/// a - floor(a), kept below 1.
template <BitVector B> B fract(Format format, const B &a) {
  const B difference = floatSub(format, a, roundToIntegral(format, a, Rounding::Down));
  return select(difference == oneBits(format), difference - 1, difference);
}

/// v_min and v_max in IEEE mode: a quiet NaN loses to a number, and a signaling one wins.
template <BitVector B>
LATHE_INLINE B ieeeMinOrMax(Format format, bool isMax, const B &a, const B &b) {
  return select(
      isSignalingNaN(format, a), quiet(format, a),
      select(isSignalingNaN(format, b), quiet(format, b), minOrMaxNumber(format, isMax, a, b)));
}

template <BitVector B> B floatMedian(Format format, const B &a, const B &b, const B &c) {
  const auto min = [&](const B &x, const B &y) { return ieeeMinOrMax(format, false, x, y); };
  const auto max = [&](const B &x, const B &y) { return ieeeMinOrMax(format, true, x, y); };
  const B largest = max(max(a, b), c);
  const B median = select(floatEqual(format, largest, a), max(b, c),
                          select(floatEqual(format, largest, b), max(a, c), max(a, b)));
  return select(isNaN(format, a) || isNaN(format, b) || isNaN(format, c), min(min(a, b), c),
                median);
}

/// v_div_scale: `a`, which is one of the other two, scaled so that the division stays in range.
template <BitVector B>
B divScale(Format format, const B &a, const B &denominator, const B &numerator) {
  return applyOpaque(opaque::DivScale, format, a, denominator, numerator);
}
/// Its second result: whether v_div_fmas must scale the quotient back.
template <BitVector B>
Bool<B> divScaleFlag(Format format, const B &a, const B &denominator, const B &numerator) {
  return testBit(applyOpaque(opaque::DivScaleFlag, format, a, denominator, numerator), 0);
}
template <BitVector B>
B divFmas(Format format, const B &a, const B &b, const B &c, const Bool<B> &scale) {
  return applyOpaque(opaque::DivFmas, format, a, b, c, B::fromBool(scale));
}

/// v_div_fixup: gives a quotient its sign, and handles the special cases of division.
template <BitVector B>
B divFixup(Format format, const B &quotient, const B &denominator, const B &numerator) {
  const B sign = (denominator ^ numerator) & signMask(format);
  const B infinity = sign | infinityBits(format);
  const auto field = [&](const B &x) {
    return zext(extract(x, fractionBits(format), exponentBits(format)), 16);
  };
  const B underflowGap = B::constant(16, exponentBias(format) + fractionBits(format));
  B result = copySign(quotient, sign);
  // A NaN quotient of finite operands comes from an overflow on the way. Halves have neither test.
  if (format != Format::Half) {
    result = select(isFinite(format, quotient), result, infinity);
    result = select(sgt(field(denominator) - field(numerator), underflowGap), sign, result);
  }
  result = select(isInfinite(format, denominator) || isFloatZero(numerator), sign, result);
  result = select(isFloatZero(denominator) || isInfinite(format, numerator), infinity, result);
  const Bool<B> invalid = isFloatZero(denominator | numerator) ||
                          (isInfinite(format, denominator) && isInfinite(format, numerator));
  result = select(invalid, like(sign, quietNaNBits(format) | signMask(format)), result);
  result = select(isNaN(format, denominator), quiet(format, denominator), result);
  return select(isNaN(format, numerator), quiet(format, numerator), result);
}

/// v_trig_preop_f64: 53 bits of 2/pi, chosen by a's exponent and by `segment`.
template <BitVector B> B trigPreop(const B &a, const B &segment) {
  return applyOpaque(opaque::TrigPreop, Format::Double, a, segment);
}

/// The low `width` bits of the product of the low 24 bits.
template <BitVector B>
LATHE_INLINE B multiply24(const B &a, const B &b, bool isSigned, unsigned width = 32) {
  return resize(truncate(a, 24), width, isSigned) * resize(truncate(b, 24), width, isSigned);
}

/// v_bfe: the offset and the count are read modulo the width.
template <BitVector B>
LATHE_INLINE B bitFieldExtract(const B &a, const B &offset, const B &count, bool isSigned) {
  const B first = offset & (a.width - 1);
  const B unused = like(count, a.width) - (count & (a.width - 1));
  return isSigned ? ashr(ashr(a, first) << unused, unused) : a >> first << unused >> unused;
}

/// v_ffbh_i32: how many bits equal the sign bit, or -1 if all do.
template <BitVector B> LATHE_INLINE B firstBitUnlikeSign(const B &a) {
  const B differing = a ^ ashr(a, a.width - 1);
  return select(differing == 0, allOnes<B>(a.width), countLeadingZeros(differing));
}

template <BitVector B> LATHE_INLINE B alignBytes(const B &high, const B &low, const B &amount) {
  return truncate(concat(high, low) >> ((amount & 3) << 3), 32);
}

/// v_perm_b32: each byte of `selectors` picks a byte, a sign, 0x00 or 0xff.
template <BitVector B> B permuteBytes(const B &high, const B &low, const B &selectors) {
  const B bytes = concat(high, low);
  const auto pick = [&](unsigned index) {
    const B selector = extract(selectors, 8 * index, 8);
    const B byte = truncate(bytes >> (selector << 3), 8);
    const B sign = sext(truncate(bytes >> (((selector & 3) << 4) + 15), 1), 8);
    const B fixed = select(selector == 12, like(byte, 0), like(byte, 0xff));
    return select(ult(selector, like(byte, 8)), byte,
                  select(ult(selector, like(byte, 12)), sign, fixed));
  };
  return concat(concat(pick(3), pick(2)), concat(pick(1), pick(0)));
}

} // namespace lathe::semantics
