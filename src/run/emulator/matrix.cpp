// WMMA (RDNA3 ISA 7.9). The manual leaves the rounding of the sums open; this rounds once.
#include "isa/gcn/matrix.h"

#include "run/emulator/alu.h"
#include "semantics/word_domain.h"

namespace lathe::run::emulator {
namespace {

using enum Opcode;
using isa::gcn::MatrixSize;
using semantics::Word;
using FloatFormat = semantics::Format;

/// The rows of A, or the columns of B.
using Matrix = std::array<std::array<double, MatrixSize>, MatrixSize>;

/// How an opcode's elements are read. Integers have no format.
struct Shape {
  unsigned factorBits;
  std::optional<FloatFormat> factor;
  std::optional<FloatFormat> sum;
};

Shape shapeOf(Opcode opcode) {
  using enum semantics::Format;
  switch (opcode) {
  case v_wmma_f32_16x16x16_f16:
    return {16, Half, Float};
  case v_wmma_f32_16x16x16_bf16:
    return {16, BFloat, Float};
  case v_wmma_f16_16x16x16_f16:
    return {16, Half, Half};
  case v_wmma_bf16_16x16x16_bf16:
    return {16, BFloat, BFloat};
  default:
    return {opcode == v_wmma_i32_16x16x16_iu8 ? 8U : 4U, std::nullopt, std::nullopt};
  }
}

bool isReplicated(const Operand &operand, Registers &registers) {
  for (unsigned word = 0; word < operand.words; ++word) {
    const Row &row = registers.row(operand, word);
    if (!std::equal(row.begin(), row.begin() + MatrixSize, row.begin() + MatrixSize))
      return false;
  }
  return true;
}

/// For integers, the neg bit says that they are signed.
Matrix readFactor(const Instruction &instruction, unsigned index, const Shape &shape,
                  Registers &registers) {
  const Operand &operand = instruction.sources[index];
  const bool negateHigh = hasLane(instruction.modifiers.negateHigh, index);
  Matrix matrix;
  for (unsigned lane = 0; lane < MatrixSize; ++lane) {
    for (unsigned element = 0; element < MatrixSize; ++element) {
      const unsigned bit = element * shape.factorBits;
      const Word bits =
          Word::constant(shape.factorBits, registers.row(operand, bit / 32)[lane] >> bit % 32);
      const bool negate = element % 2 == 0 ? operand.negate : negateHigh;
      matrix[lane][element] =
          shape.factor ? toDouble(*shape.factor, negate ? floatNegate(bits) : bits)
                       : static_cast<double>(operand.negate ? bits.signedValue()
                                                            : static_cast<int64_t>(bits.bits));
    }
  }
  return matrix;
}

double readAddend(const Instruction &instruction, const Shape &shape, uint32_t bits) {
  if (!shape.sum)
    return static_cast<int32_t>(bits);
  const Operand &operand = instruction.sources[2];
  double number = 0;
  // The decoder gives an inline constant in single precision.
  if (shape.sum == FloatFormat::Float ||
      (!operand.isRegister() && bits >> 16 != 0 && bits >> 16 != 0xffff))
    number = std::bit_cast<float>(bits);
  else
    number =
        toDouble(*shape.sum,
                 Word::constant(16, operand.isRegister() && operand.highHalf ? bits >> 16 : bits));
  if (hasLane(instruction.modifiers.negateHigh, 2))
    number = std::fabs(number);
  return operand.negate ? -number : number;
}

uint32_t roundSum(const Instruction &instruction, const Shape &shape, double sum) {
  if (shape.sum)
    return semantics::fromDouble(*shape.sum, sum).bits;
  const auto whole = static_cast<int64_t>(sum);
  return instruction.modifiers.clamp ? std::clamp<int64_t>(whole, INT32_MIN, INT32_MAX) : whole;
}

} // namespace

llvm::Error runMatrix(const Instruction &instruction, Registers &registers) {
  if (registers.waveSize != 32)
    return llvm::createStringError("WMMA in wave64 is not emulated");
  if (registers.exec() == 0)
    return llvm::Error::success();
  if (registers.exec() != registers.allLanes())
    return llvm::createStringError("WMMA needs all lanes active");
  if (!isReplicated(instruction.sources[0], registers) ||
      !isReplicated(instruction.sources[1], registers))
    return llvm::createStringError("lanes 16 to 31 must hold the same A and B as lanes 0 to 15");

  const Shape shape = shapeOf(instruction.opcode);
  const Matrix rows = readFactor(instruction, 0, shape, registers);
  const Matrix columns = readFactor(instruction, 1, shape, registers);
  const Operand &addend = instruction.sources[2];
  const bool isNarrow = shape.sum && widthOf(*shape.sum) == 16;
  for (unsigned word = 0; word < isa::gcn::accumulatorWords(registers.waveSize); ++word) {
    Column sums;
    for (unsigned lane = 0; lane < registers.waveSize; ++lane) {
      const auto [row, column] = isa::gcn::accumulatorPosition(lane, word, registers.waveSize);
      double sum =
          readAddend(instruction, shape,
                     addend.isRegister() ? registers.row(addend, word)[lane] : addend.value);
      for (unsigned index = 0; index < MatrixSize; ++index)
        sum += rows[row][index] * columns[column][index];
      sums[lane] = roundSum(instruction, shape, sum);
    }
    Operand result = Operand::registers(instruction.results[0].reg + word);
    result.highHalf = addend.highHalf;
    registers.write(result, isNarrow ? OperandType::I16 : OperandType::I32, sums,
                    registers.allLanes());
  }
  return llvm::Error::success();
}

} // namespace lathe::run::emulator
