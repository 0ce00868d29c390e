#include "codegen/gcn/select/addresses.h"

#include "analysis/known_bits.h"

namespace lathe::codegen::gcn {
namespace {

using ir::Op;
using ir::ValueId;
using isa::gcn::Format;

struct OffsetRange {
  int64_t least;
  int64_t greatest;
};

// RDNA3 ISA, 8.1, 11.1 and 12.5. Negative scratch offsets work only when aligned.
constexpr OffsetRange GlobalOffsets{-4096, 4095};
constexpr OffsetRange ScratchAndFlatOffsets{0, 4095};
constexpr OffsetRange LdsOffsets{0, 65535};
constexpr OffsetRange ScalarOffsets{0, (1 << 20) - 1 - 64};

struct BaseAndOffset {
  /// None if the address is the offset alone.
  ValueId base;
  int32_t offset;
};

bool isSum(const ir::Function &function, ValueId id) {
  return function.op(id) == Op::Add ||
         (function.op(id) == Op::Or && function[id].hasFlags(ir::flag::Disjoint));
}

bool cannotWrap(const ir::Function &function, ValueId sum) {
  return function.op(sum) == Op::Or || function[sum].hasFlags(ir::flag::NoUnsignedWrap) ||
         analysis::knownBits(function, function.operand(sum, 0)).isNonNegative();
}

/// Takes constants off a sum while they fit. With `unsignedBase`, the rest must not be negative.
BaseAndOffset peelOffset(const ir::Function &function, ValueId address, OffsetRange range,
                         bool unsignedBase = false) {
  constexpr unsigned MaxSteps = 6;
  int64_t offset = 0;
  for (unsigned step = 0; step < MaxSteps; ++step) {
    const bool isConstant = function.op(address) == Op::Constant;
    if (!isConstant && !isSum(function, address))
      break;
    const auto bits = function.smallConstant(isConstant ? address : function.operand(address, 1));
    if (!bits)
      break;
    const int64_t term = llvm::SignExtend64(*bits, function.type(address).bits);
    if (term < range.least - offset || term > range.greatest - offset)
      break;
    if (isConstant)
      return {None, static_cast<int32_t>(offset + term)};
    if (unsignedBase && (term < 0 || !cannotWrap(function, address)))
      break;
    offset += term;
    address = function.operand(address, 0);
  }
  return {address, static_cast<int32_t>(offset)};
}

Operand baseOperand(const Selector &selector, ValueId base, unsigned words) {
  return base == None ? Operand::constant(0, words) : selector.input(base).operand;
}

bool fitsInWord(const Selector &selector, ValueId wide) {
  const Operand high = selector.high(selector.input(wide)).operand;
  return (high.isConstant() && high.value == 0) ||
         analysis::knownBits(selector.function, wide).countMinLeadingZeros() >= 32;
}

struct BaseAndIndex {
  ValueId base;
  ValueId index;
};

/// Matches a uniform value in scalar registers plus an unsigned 32-bit number.
std::optional<BaseAndIndex> matchIndexed(const Selector &selector, ValueId address) {
  const ir::Function &function = selector.function;
  if (address == None || function.op(address) != Op::Add)
    return std::nullopt;
  for (const unsigned side : {0, 1}) {
    const ValueId base = function.operand(address, side);
    const ValueId index = function.operand(address, 1 - side);
    if (!selector.input(base).operand.isVector() && fitsInWord(selector, index))
      return BaseAndIndex{base, index};
  }
  return std::nullopt;
}

Address globalAddress(Selector &selector, BaseAndOffset address) {
  Emitter &emitter = selector.emitter;
  const Operand whole = baseOperand(selector, address.base, 2);
  if (const auto parts = matchIndexed(selector, address.base)) {
    const Operand index = selector.low(selector.input(parts->index)).operand;
    return {emitter.inBank(Bank::Vector, index),
            emitter.inBank(Bank::Scalar, selector.input(parts->base).operand), address.offset};
  }
  if (whole.isVector())
    return {whole, {}, address.offset};
  return {emitter.inBank(Bank::Vector, Operand::constant(0)), emitter.inBank(Bank::Scalar, whole),
          address.offset};
}

Address scratchAddress(Selector &selector, BaseAndOffset address) {
  if (address.base == None)
    return {.offset = address.offset};
  const Operand base = selector.input(address.base).operand;
  if (base.isVector())
    return {base, {}, address.offset};
  return {{}, selector.emitter.inBank(Bank::Scalar, base), address.offset};
}

} // namespace

Address selectAddress(Selector &selector, Format format, ValueId address, unsigned reach) {
  OffsetRange range = ScratchAndFlatOffsets;
  if (format == Format::Global)
    range = GlobalOffsets;
  else if (format == Format::Ds)
    range = LdsOffsets;
  range.greatest -= reach;
  // A flat access finds its segment from the base alone, so the sum must stay in one object.
  const bool unsignedBase = format == Format::Scratch || format == Format::Flat;
  const BaseAndOffset peeled = peelOffset(selector.function, address, range, unsignedBase);
  if (format == Format::Global)
    return globalAddress(selector, peeled);
  if (format == Format::Scratch)
    return scratchAddress(selector, peeled);
  const Operand base = baseOperand(selector, peeled.base, format == Format::Flat ? 2 : 1);
  return {selector.emitter.inBank(Bank::Vector, base), {}, peeled.offset};
}

ScalarAddress selectScalarAddress(Selector &selector, ValueId address) {
  Emitter &emitter = selector.emitter;
  BaseAndOffset peeled = peelOffset(selector.function, address, ScalarOffsets);
  // The hardware drops the two low bits of each part, not of their sum.
  if (peeled.offset % 4 != 0)
    peeled = {address, 0};
  if (const auto parts = matchIndexed(selector, peeled.base);
      parts && analysis::knownBits(selector.function, parts->index).countMinTrailingZeros() >= 2) {
    const Operand index = selector.low(selector.input(parts->index)).operand;
    return {emitter.inBank(Bank::Scalar, selector.input(parts->base).operand),
            emitter.inBank(Bank::Scalar, index), peeled.offset};
  }
  return {emitter.inBank(Bank::Scalar, baseOperand(selector, peeled.base, 2)), {}, peeled.offset};
}

} // namespace lathe::codegen::gcn
