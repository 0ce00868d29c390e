// What each ALU instruction computes in one lane, for the emulator and the prover.
// Float arithmetic always flushes subnormal operands and results.
#pragma once

#include "isa/r600/table.h"
#include "semantics/gpu_functions.h"

namespace lathe::isa::r600 {

template <semantics::Domain B> B withModifiers(const B &source, bool absolute, bool negate) {
  const B magnitude = absolute ? semantics::floatAbs(source) : source;
  return negate ? semantics::floatNegate(magnitude) : magnitude;
}

/// Takes sources whose floats are flushed already. A PRED_SET gives 0 where its test holds.
template <semantics::Domain B> B resultOf(Opcode opcode, const B &a, const B &b, const B &c) {
  using namespace semantics;
  using enum Opcode;
  using enum Rounding;
  constexpr Format Float = Format::Float;
  const auto number = [](uint64_t bits) { return B::constant(32, bits); };
  const auto mask = [&](const Bool<B> &test) { return select(test, number(~0U), number(0)); };
  const auto bit = [&](const Bool<B> &test) { return select(test, number(1), number(0)); };
  const auto real = [&](const Bool<B> &test) {
    return select(test, number(oneBits(Float)), number(0));
  };
  const auto flush = [](const B &x) { return flushSubnormal(Float, x); };
  const auto atLeast = [](const B &x, const B &y) { return floatCompare(Float, 3, x, y); };
  const auto whole = [&](Rounding rounding) { return roundToIntegral(Float, a, rounding); };

  // clang-format off
  switch (opcode) {
  case ADD: return flush(floatAdd(Float, a, b));
  case MUL: return select(isFloatZero(a) || isFloatZero(b), number(0), flush(floatMul(Float, a, b)));
  case MUL_IEEE: return flush(floatMul(Float, a, b));
  case MULADD_IEEE: return flush(floatAdd(Float, flush(floatMul(Float, a, b)), c));
  case FMA: return flush(floatFma(Float, a, b, c));
  case MAX: return select(atLeast(a, b), a, b);
  case MIN: return select(floatLess(Float, a, b), a, b);
  case MAX_DX10: return minOrMaxNumber(Float, true, a, b);
  case MIN_DX10: return minOrMaxNumber(Float, false, a, b);
  case FRACT: return flush(fract(Float, a));
  case TRUNC: return whole(TowardZero);
  case CEIL: return whole(Up);
  case RNDNE: return whole(NearestEven);
  case FLOOR: return whole(Down);
  case EXP_IEEE: return nativeExp2(Float, a);
  case LOG_IEEE: return nativeLog2(Float, a);
  case RECIP_IEEE: return nativeRcp(Float, a);
  case RECIPSQRT_IEEE: return nativeRsq(Float, a);
  case SQRT_IEEE: return nativeSqrt(Float, a);
  case SIN: return flush(nativeSin(Float, a));
  case COS: return flush(nativeCos(Float, a));

  // Both llc and Mesa truncate before these two, so they are taken to round.
  case FLT_TO_INT: return floatToInteger(Float, whole(NearestEven), 32, true);
  case FLT_TO_UINT: return floatToInteger(Float, whole(NearestEven), 32, false);
  case INT_TO_FLT: return integerToFloat(Float, a, true);
  case UINT_TO_FLT: return integerToFloat(Float, a, false);
  case FLT32_TO_FLT16: return zext(convertFloat(Float, Format::Half, a, NearestEven), 32);
  case FLT16_TO_FLT32: return convertFloat(Format::Half, Float, truncate(a, 16), NearestEven);

  case SETE: case PRED_SETNE: return real(floatEqual(Float, a, b));
  case SETNE: case PRED_SETE: return real(!floatEqual(Float, a, b));
  case SETGT: return real(floatLess(Float, b, a));
  case SETGE: return real(atLeast(a, b));
  case SETE_DX10: return mask(floatEqual(Float, a, b));
  case SETNE_DX10: return mask(!floatEqual(Float, a, b));
  case SETGT_DX10: return mask(floatLess(Float, b, a));
  case SETGE_DX10: return mask(atLeast(a, b));
  case SETE_INT: return mask(a == b);
  case SETNE_INT: return mask(a != b);
  case SETGT_INT: return mask(sgt(a, b));
  case SETGE_INT: return mask(sge(a, b));
  case SETGT_UINT: return mask(ugt(a, b));
  case SETGE_UINT: return mask(uge(a, b));
  case PRED_SETE_INT: return real(a != b);
  case PRED_SETNE_INT: return real(a == b);
  case PRED_SETGE_INT: return real(slt(a, b));
  case CNDE: return select(isFloatZero(a), b, c);
  case CNDGT: return select(floatLess(Float, number(0), a), b, c);
  case CNDGE: return select(atLeast(a, number(0)), b, c);
  case CNDE_INT: return select(a == 0, b, c);
  case CNDGT_INT: return select(sgt(a, number(0)), b, c);
  case CNDGE_INT: return select(signBit(a), c, b);

  case ADD_INT: return a + b;
  case SUB_INT: return a - b;
  case ADDC_UINT: return bit(addOverflowsUnsigned(a, b));
  case SUBB_UINT: return bit(ult(a, b));
  case MAX_INT: return smax(a, b);
  case MIN_INT: return smin(a, b);
  case MAX_UINT: return umax(a, b);
  case MIN_UINT: return umin(a, b);
  case MULLO_INT: case MULLO_UINT: return a * b;
  case MULHI_INT: return mulHighSigned(a, b);
  case MULHI: return mulHighUnsigned(a, b);
  case MUL_UINT24: return multiply24(a, b, false);
  case MULHI_UINT24: return extract(multiply24(a, b, false, 64), 32, 32);
  case MULADD_UINT24: return multiply24(a, b, false) + c;
  case RECIP_UINT: return udiv(number(~0U), a);

  case AND_INT: return a & b;
  case OR_INT: return a | b;
  case XOR_INT: return a ^ b;
  case NOT_INT: return ~a;
  case ASHR: return ashr(a, b & 31);
  case LSHR: return a >> (b & 31);
  case LSHL: return a << (b & 31);
  case BIT_ALIGN_INT: return truncate(concat(a, b) >> (c & 31), 32);
  case BFE_UINT: return bitFieldExtract(a, b, c, false);
  case BFE_INT: return bitFieldExtract(a, b, c, true);
  case BFI_INT: return (a & b) | (~a & c);
  case BFM_INT: return ((number(1) << (a & 31)) - 1) << (b & 31);
  case BFREV_INT: return reverseBits(a);
  case BCNT_INT: return popCount(a);
  case FFBH_UINT: return select(a == 0, number(~0U), countLeadingZeros(a));
  case FFBL_INT: return select(a == 0, number(~0U), countTrailingZeros(a));
  case MOV: case MOVA_INT: break;
  }
  // clang-format on
  return a;
}

/// Each source has 32 bits.
template <semantics::Domain B> B evaluate(Opcode opcode, std::array<B, 3> sources) {
  const OpcodeInfo &row = info(opcode);
  for (unsigned index = 0; index < row.sourceCount(); ++index)
    sources[index] =
        semantics::flushSubnormal(semantics::Format::Float, sources[index], row.takesFloat(index));
  return resultOf(opcode, sources[0], sources[1], sources[2]);
}

} // namespace lathe::isa::r600
