// The operations through which the work-items of a wave see each other.
#include "isa/gcn/matrix.h"
#include "run/interpreter/wave.h"
#include "semantics/evaluate.h"

namespace lathe::run::interpreter {
namespace {

using ir::Op;
using isa::gcn::MatrixSize;
using semantics::Format;
using semantics::Word;

/// The work-item that ds_swizzle reads, within a row of 32 (RDNA3 ISA, DS_SWIZZLE_B32).
unsigned swizzled(unsigned item, unsigned pattern) {
  const unsigned low = pattern % 32;
  const unsigned middle = pattern / 32 % 32;
  if (pattern >= 0xe000)
    return reverseBits(Word{item, 5}).bits >> std::popcount(low) | (item & low);
  if (pattern >= 0xc000)
    return (item & low) | (((pattern & 0x400) != 0 ? item - middle : item + middle) % 32 & ~low);
  if (pattern >= 0x8000)
    return item / 4 * 4 + (pattern >> item % 4 * 2) % 4;
  return ((item & low) | middle) ^ pattern / 1024 % 32;
}

/// A or B of a WMMA: a row or a column for each of the first 16 work-items.
struct Matrix {
  double elements[MatrixSize][MatrixSize];
  bool isDefined[MatrixSize];
};

struct MatrixOperand {
  const Cell *cells;
  unsigned cellBits;
  unsigned elementBits;
  /// Empty for integers.
  std::optional<Format> format;
  bool isSigned = false;

  Datum element(unsigned item, unsigned index) const {
    Datum datum = cells[index * elementBits / cellBits].get(item);
    datum.bits = Word::constant(elementBits, datum.bits >> index * elementBits % cellBits).bits;
    return datum;
  }

  /// Fails if work-items that must hold the same do not.
  std::optional<Matrix> read(unsigned waveSize) const {
    Matrix matrix;
    for (unsigned item = 0; item < MatrixSize; ++item) {
      matrix.isDefined[item] = true;
      for (unsigned index = 0; index < MatrixSize; ++index) {
        const Datum datum = element(item, index);
        for (unsigned twin = item + MatrixSize; twin < waveSize; twin += MatrixSize)
          if (element(twin, index).bits != datum.bits && datum.isDefined())
            return std::nullopt;
        const Word word{datum.bits, elementBits};
        matrix.elements[item][index] =
            format ? toDouble(*format, word)
                   : static_cast<double>(isSigned ? word.signedValue() : int64_t(word.bits));
        matrix.isDefined[item] &= datum.isDefined();
      }
    }
    return matrix;
  }
};

} // namespace

void Wave::ballot() {
  const Cell &condition = *operand(0);
  ItemMask votes = 0;
  for (const unsigned item : active())
    votes |= condition.bits[item] << item;
  const uint64_t mask = llvm::maskTrailingOnes<uint64_t>(instruction().type.bits);
  const ItemMask undefined = (condition.poison | condition.undef) & frame().active;
  result()->fill(frame().active, {votes & mask, undefined & mask});
}

void Wave::countBitsBelow() {
  const unsigned firstBit = instruction().op == Op::MbcntHi ? 32 : 0;
  for (const unsigned item : active()) {
    const Datum mask = operand(0)->get(item);
    const Datum base = operand(1)->get(item);
    const uint32_t sum = base.bits + std::popcount(mask.bits << firstBit & (maskOf(item) - 1));
    result()->set(item, {.bits = sum, .poison = !mask.isDefined() || !base.isDefined()});
  }
}

void Wave::readOtherItems() {
  const Op op = instruction().op;
  const Cell *from = operand(op == Op::BPermute ? 1 : 0);
  for (const unsigned item : active()) {
    unsigned source = *active();
    if (op == Op::ReadLane)
      source = operand(1)->bits[item] % device.waveSize;
    else if (op == Op::BPermute)
      source = item / 32 * 32 + operand(0)->bits[item] / 4 % 32;
    else if (op == Op::Swizzle)
      source = item / 32 * 32 + swizzled(item % 32, operand(1)->bits[item] & 0xffff);
    // The LDS unit gives 0 for a work-item that is not active.
    const Datum ofInactive = op == Op::ReadLane ? Poison : Datum{};
    const bool isActive = (frame().active & maskOf(source)) != 0;
    for (unsigned part = 0; part < cellCount(frame().current); ++part)
      result()[part].set(item, isActive ? from[part].get(source) : ofInactive);
  }
}

/// Floats take (A, B, C), and then the half to use if C has 16-bit elements. Integers take
/// (A is signed, A, B is signed, B, C, saturate).
llvm::Error Wave::multiplyMatrices() {
  const Op op = instruction().op;
  const bool isInteger = op == Op::WmmaI32IU8 || op == Op::WmmaI32IU4;
  const bool isNarrow = op == Op::WmmaF16F16 || op == Op::WmmaBF16BF16;
  const Format format =
      op == Op::WmmaF32F16 || op == Op::WmmaF16F16 ? Format::Half : Format::BFloat;
  const auto isSet = [&](unsigned index) { return operand(index)->bits[0] != 0; };
  const auto read = [&](unsigned which) {
    if (!isInteger)
      return MatrixOperand{operand(which), 16, 16, format}.read(device.waveSize);
    const unsigned bits = op == Op::WmmaI32IU8 ? 8 : 4;
    return MatrixOperand{operand(2 * which + 1), 32, bits, std::nullopt, isSet(2 * which)}.read(
        device.waveSize);
  };
  const unsigned words = isa::gcn::accumulatorWords(device.waveSize);
  if (cellCount(frame().current) != (isNarrow ? 2 * words : words))
    return fault("this WMMA is for another wave size");
  if (frame().active != llvm::maskTrailingOnes<uint64_t>(device.waveSize))
    return fault(*active(), "WMMA needs all work-items of a wave");
  const std::optional<Matrix> rows = read(0);
  const std::optional<Matrix> columns = read(1);
  if (!rows || !columns)
    return fault("each 16 work-items must give WMMA the same A and B");

  const Format sumFormat = isNarrow ? format : Format::Float;
  const auto accumulate = [&](uint64_t old, const double *row, const double *column) {
    double sum = isInteger ? static_cast<int32_t>(old) : toDouble(sumFormat, {old, 32});
    for (unsigned index = 0; index < MatrixSize; ++index)
      sum += row[index] * column[index];
    if (!isInteger)
      return semantics::fromDouble(sumFormat, sum).bits;
    const auto whole = static_cast<int64_t>(sum);
    return Word::constant(32, isSet(5) ? std::clamp<int64_t>(whole, INT32_MIN, INT32_MAX) : whole)
        .bits;
  };

  device.outcome.isApproximate |= !isInteger;
  for (unsigned word = 0; word < words; ++word) {
    const unsigned part = isNarrow ? 2 * word + isSet(3) : word;
    const Cell &addend = operand(isInteger ? 4 : 2)[part];
    Cell &sums = result()[part];
    for (const unsigned item : active()) {
      const auto [row, column] = isa::gcn::accumulatorPosition(item, word, device.waveSize);
      const bool isDefined =
          addend.get(item).isDefined() && rows->isDefined[row] && columns->isDefined[column];
      const uint64_t sum =
          accumulate(addend.bits[item], rows->elements[row], columns->elements[column]);
      sums.set(item, {.bits = sum, .poison = !isDefined});
    }
    if (isNarrow)
      result()[part ^ 1].fill(frame().active, {0, 0xffff});
  }
  return llvm::Error::success();
}

} // namespace lathe::run::interpreter
