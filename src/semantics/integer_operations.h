// The meanings of the IR's integer and pointer operations, for operands that are not poison.
#pragma once

#include "semantics/gpu_functions.h"
#include "semantics/operation.h"

namespace lathe::semantics {

template <Domain B>
LATHE_INLINE Bool<B> compareIntegers(ir::IntPredicate predicate, const B &a, const B &b) {
  using enum ir::IntPredicate;
  // clang-format off
  switch (predicate) {
  case Eq: return a == b;
  case Ne: return a != b;
  case Ugt: return ugt(a, b);
  case Uge: return uge(a, b);
  case Ult: return ult(a, b);
  case Ule: return ule(a, b);
  case Sgt: return sgt(a, b);
  case Sge: return sge(a, b);
  case Slt: return slt(a, b);
  case Sle: break;
  }
  // clang-format on
  return sle(a, b);
}

template <Domain B> B swapBytes(const B &a) {
  B swapped = truncate(a, 8);
  for (unsigned low = 8; low < a.width; low += 8)
    swapped = concat(swapped, extract(a, low, 8));
  return swapped;
}

/// The amount of a funnel shift counts modulo the width.
template <Domain B> B funnelAmount(const B &amount) {
  if (std::has_single_bit(amount.width))
    return amount & (amount.width - 1);
  return urem(amount, like(amount, amount.width));
}

/// The largest or the smallest signed number: the one on the same side of zero as `a`.
template <Domain B> B signedLimitNear(const B &a) {
  return select(signBit(a), signedMin<B>(a.width), signedMax<B>(a.width));
}

template <Domain B> B threeWay(const Bool<B> &less, const Bool<B> &greater, unsigned width) {
  return select(less, allOnes<B>(width), zext(B::fromBool(greater), width));
}

template <Domain B> B castAddressSpace(const Operation &operation, const B &a) {
  const unsigned width = operation.type.bits;
  if (hasAperture(operation.type) && !hasAperture(operation.operandType))
    return select(a == 0, allOnes<B>(width), resize(a, width));
  if (hasAperture(operation.operandType) && width > a.width)
    return select(a == allOnes<B>(a.width), B::constant(width, 0),
                  concat(B::constant(width - a.width, operation.aperture), a));
  return resize(a, width);
}

/// `a`, `b` and `c` are the operands, as many as there are.
template <Domain B>
LATHE_INLINE B integerResult(ir::Op op, const Operation &operation, const B &a, const B &b,
                             const B &c) {
  using enum ir::Op;
  const unsigned width = operation.type.bits;
  // clang-format off
  switch (op) {
  case Add: case PtrAdd: return a + b;
  case Sub: return a - b;
  case Mul: return a * b;
  case UDiv: return udiv(a, b);
  case SDiv: return sdiv(a, b);
  case URem: return urem(a, b);
  case SRem: return srem(a, b);
  case And: return a & b;
  case Or: return a | b;
  case Xor: return a ^ b;
  case Shl: return a << b;
  case LShr: return a >> b;
  case AShr: return ashr(a, b);
  case ICmp:
    return B::fromBool(compareIntegers(static_cast<ir::IntPredicate>(operation.detail), a, b));
  case SMin: return smin(a, b);
  case SMax: return smax(a, b);
  case UMin: return umin(a, b);
  case UMax: return umax(a, b);
  case Abs: return absolute(a);
  case Ctlz: return countLeadingZeros(a);
  case Cttz: return countTrailingZeros(a);
  case Ctpop: return popCount(a);
  case BSwap: return swapBytes(a);
  case BitReverse: return reverseBits(a);
  case FShl: return a << funnelAmount(c) | b >> (like(c, width) - funnelAmount(c));
  case FShr: return a << (like(c, width) - funnelAmount(c)) | b >> funnelAmount(c);
  case UAddSat: return select(addOverflowsUnsigned(a, b), allOnes<B>(width), a + b);
  case SAddSat: return select(addOverflowsSigned(a, b), signedLimitNear(a), a + b);
  case USubSat: return select(ult(a, b), like(a, 0), a - b);
  case SSubSat: return select(subOverflowsSigned(a, b), signedLimitNear(a), a - b);
  case UShlSat: return select((a << b >> b) == a, a << b, allOnes<B>(width));
  case SShlSat: return select(ashr(a << b, b) == a, a << b, signedLimitNear(a));
  case UCmp: return threeWay<B>(ult(a, b), ugt(a, b), width);
  case SCmp: return threeWay<B>(slt(a, b), sgt(a, b), width);
  case UAddOverflow: return B::fromBool(addOverflowsUnsigned(a, b));
  case SAddOverflow: return B::fromBool(addOverflowsSigned(a, b));
  case USubOverflow: return B::fromBool(ult(a, b));
  case SSubOverflow: return B::fromBool(subOverflowsSigned(a, b));
  case UMulOverflow: return B::fromBool(mulOverflowsUnsigned(a, b));
  case SMulOverflow: return B::fromBool(mulOverflowsSigned(a, b));
  case UMulHigh: return mulHighUnsigned(a, b);
  case SMulHigh: return mulHighSigned(a, b);
  case SExt: return sext(a, width);
  case AddrSpaceCast: return castAddressSpace(operation, a);
  case FindLowBit: return select(a == 0, allOnes<B>(width), resize(countTrailingZeros(a), width));
  case FindHighBit: return select(a == 0, allOnes<B>(width), resize(countLeadingZeros(a), width));
  case High: return extract(a, width, width);
  case Pair: return concat(b, a);
  case MulU24: return multiply24(a, b, false, width);
  case MulI24: return multiply24(a, b, true, width);
  case UBfe: return bitFieldExtract(a, resize(b, width), resize(c, width), false);
  case SBfe: return bitFieldExtract(a, resize(b, width), resize(c, width), true);
  case SFfbh: return firstBitUnlikeSign(a);
  case AlignByte: return alignBytes(a, b, c);
  case Perm: return permuteBytes(a, b, c);
  default: return resize(a, width); // trunc, zext, ptrtoint, inttoptr, bitcast and low
  }
  // clang-format on
}

/// Whether the operation's flags, or an operand out of range, make `result` poison.
template <Domain B>
LATHE_INLINE Bool<B> makesIntegerPoison(ir::Op op, const Operation &operation, const B &a,
                                        const B &b, const B &result) {
  using enum ir::Op;
  using namespace ir::flag;
  const auto has = [&](unsigned flag) { return Bool<B>(operation.has(flag)); };
  const auto shiftsTooFar = [&] { return uge(b, like(b, b.width)); };
  switch (op) {
  case Add:
    return (has(NoUnsignedWrap) && addOverflowsUnsigned(a, b)) ||
           (has(NoSignedWrap) && addOverflowsSigned(a, b));
  case Sub:
    return (has(NoUnsignedWrap) && ult(a, b)) || (has(NoSignedWrap) && subOverflowsSigned(a, b));
  case Mul:
    return (has(NoUnsignedWrap) && mulOverflowsUnsigned(a, b)) ||
           (has(NoSignedWrap) && mulOverflowsSigned(a, b));
  case PtrAdd:
    // Of `inbounds`, only that the address does not wrap: a lane knows no objects.
    return (has(NoUnsignedWrap) && ult(result, a)) ||
           (has(InBounds | NoSignedWrap) && ult(result, a) != signBit(b));
  case UDiv:
    return has(Exact) && urem(a, b) != 0;
  case SDiv:
    return has(Exact) && srem(a, b) != 0;
  case Or:
    return has(Disjoint) && (a & b) != 0;
  case Shl:
    return shiftsTooFar() || (has(NoUnsignedWrap) && (result >> b) != a) ||
           (has(NoSignedWrap) && ashr(result, b) != a);
  case LShr:
  case AShr:
    return shiftsTooFar() || (has(Exact) && (result << b) != a);
  case UShlSat:
  case SShlSat:
    return shiftsTooFar();
  case ICmp:
    return has(SameSign) && signBit(a ^ b);
  case Abs:
    return b != 0 && a == signedMin<B>(a.width);
  case Ctlz:
  case Cttz:
    return b != 0 && a == 0;
  case Trunc:
    return (has(NoUnsignedWrap) && zext(result, a.width) != a) ||
           (has(NoSignedWrap) && sext(result, a.width) != a);
  case ZExt:
    return has(NonNegative) && signBit(a);
  default:
    return Bool<B>(false);
  }
}

/// A poison operand counts as the worst value that it could be.
template <Domain B>
LATHE_INLINE Bool<B> isUndefinedDivision(ir::Op op, const Lane<B> &a, const Lane<B> &b) {
  if (!ir::has(op, ir::property::Traps))
    return Bool<B>(false);
  Bool<B> byZero = b.poison || b.bits == 0;
  if (op == ir::Op::UDiv || op == ir::Op::URem)
    return byZero;
  const unsigned width = a.bits.width;
  return byZero || (b.bits == allOnes<B>(width) && (a.poison || a.bits == signedMin<B>(width)));
}

} // namespace lathe::semantics
