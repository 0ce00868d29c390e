#include "analysis/demanded_bits.h"

namespace lathe::analysis {
namespace {

using namespace ir;

constexpr uint64_t All = ~uint64_t{0};

uint64_t andAllBelow(uint64_t bits) {
  return llvm::maskTrailingOnes<uint64_t>(std::bit_width(bits));
}

uint64_t ofShifted(Op op, uint64_t demanded, const Fact &amount) {
  if (!amount.isConstant() || amount.umin >= amount.bits)
    return op == Op::Shl ? andAllBelow(demanded) : demanded | -demanded;
  if (op == Op::Shl)
    return demanded >> amount.umin;
  const bool seesSign = op == Op::AShr && demanded > amount.mask() >> amount.umin;
  return demanded << amount.umin | (seesSign ? amount.signBit() : 0);
}

uint64_t ofFunnelOperand(Op op, unsigned operand, uint64_t demanded, const Fact &amount) {
  const unsigned bits = amount.bits;
  if (operand == 2)
    return llvm::isPowerOf2_32(bits) ? bits - 1 : All;
  if (!amount.isConstant())
    return All;
  const unsigned by = amount.umin % bits;
  if (by == 0)
    return operand == (op == Op::FShl ? 0 : 1) ? demanded : 0;
  const unsigned left = op == Op::FShl ? by : bits - by;
  return operand == 0 ? demanded >> left : demanded << (bits - left);
}

uint64_t unmasked(const Value &value, unsigned operand, unsigned operandBits, uint64_t demanded,
                  const Fact &last) {
  switch (value.op) {
  case Op::And:
    return operand == 0 ? demanded & ~last.zeros : demanded;
  case Op::Or:
    return operand == 0 ? demanded & ~last.ones : demanded;
  case Op::Xor:
  case Op::Trunc:
  case Op::ZExt:
    return demanded;
  case Op::SExt:
    return demanded | (demanded >> operandBits != 0 ? uint64_t{1} << (operandBits - 1) : 0);
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
    return andAllBelow(demanded);
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return operand == 0 ? ofShifted(value.op, demanded, last) : All;
  case Op::FShl:
  case Op::FShr:
    return ofFunnelOperand(value.op, operand, demanded, last);
  case Op::Select:
    return operand == 0 ? All : demanded;
  case Op::BSwap:
    return llvm::byteswap(demanded) >> (64 - operandBits);
  case Op::BitReverse:
    return llvm::reverseBits(demanded) >> (64 - operandBits);
  default:
    return All;
  }
}

} // namespace

uint64_t demandedBits(const Value &value, unsigned operand, unsigned operandBits, uint64_t demanded,
                      const Fact &last) {
  return unmasked(value, operand, operandBits, demanded, last) & Fact::maskOf(operandBits);
}

} // namespace lathe::analysis
