#include "isa/gcn/legality.h"

#include "isa/gcn/encode.h"

#include <llvm/ADT/STLExtras.h>

namespace lathe::isa::gcn {
namespace {

using enum Opcode;
using llvm::createStringError;
using llvm::Error;

constexpr unsigned ScalarFileEnd = reg::Exec + 2;

/// RDNA3 ISA 7.2.2.3.
Error checkConstantBus(const Instruction &instruction, const Target &target) {
  llvm::SmallVector<unsigned, 4> scalars;
  for (const Operand &source : instruction.sources)
    if (source.isRegister() && !source.isVector() && source.reg != reg::Null &&
        !(source.reg == reg::M0 && instruction.opcode == v_writelane_b32) &&
        !llvm::is_contained(scalars, source.reg))
      scalars.push_back(source.reg);
  const bool isWideShift =
      llvm::is_contained({v_lshlrev_b64, v_lshrrev_b64, v_ashrrev_i64}, instruction.opcode);
  const unsigned limit = isWideShift ? 1 : target.constantBusLimit;
  if (scalars.size() + literalOf(instruction).has_value() > limit)
    return createStringError("illegal instruction: the constant bus carries only " +
                             llvm::Twine(limit) + " scalar registers and literals");
  return Error::success();
}

bool overlap(const Operand &left, const Operand &right) {
  return left.isVector() && right.isVector() && left.reg < right.reg + right.words &&
         right.reg < left.reg + left.words;
}

Error checkOverlap(const Instruction &instruction, const Target &target) {
  const Operand &result = instruction.results[0];
  const auto &[a, b, c, unused] = instruction.sources;
  const bool isWideMad = instruction.opcode == v_mad_u64_u32 || instruction.opcode == v_mad_i64_i32;
  // llc lets the result overlap the addend's high word where that is undefined.
  const Operand lowOfAddend = c.isVector() ? Operand::registers(c.reg) : c;
  if (isWideMad && target.has(Feature::MadIntraForwardingBug) &&
      (overlap(result, a) || overlap(result, b) || overlap(result, lowOfAddend)))
    return createStringError("hazard: on this GPU the result must not overlap a source");
  if (info(instruction.opcode).has(flag::Matrix) &&
      (overlap(result, a) || overlap(result, b) || (overlap(result, c) && result.reg != c.reg)))
    return createStringError("hazard: the result overlaps A, B or a part of C");
  return Error::success();
}

} // namespace

Error checkRange(const Operand &operand, unsigned vectorRegisters) {
  if (!operand.isRegister() || operand.reg == reg::Null)
    return Error::success();
  const unsigned end = operand.reg + operand.words;
  if (operand.isVector() && end > reg::FirstVector + vectorRegisters)
    return createStringError("the kernel has only " + llvm::Twine(vectorRegisters) +
                             " vector registers");
  if (operand.reg >= ScalarFileEnd)
    return Error::success();
  if (end > ScalarFileEnd ||
      operand.reg % std::min<unsigned>(llvm::bit_ceil(operand.words), 4) != 0)
    return createStringError("illegal instruction: misaligned scalar registers");
  return Error::success();
}

Error checkOperands(const Instruction &instruction, unsigned vectorRegisters) {
  const OpcodeInfo &row = info(instruction.opcode);
  for (const Operand &operand :
       llvm::concat<const Operand>(instruction.results, instruction.sources))
    if (Error error = checkRange(operand, vectorRegisters))
      return error;
  for (const Operand &result : instruction.results)
    if (result.isRegister() && !result.isVector() && result.reg >= ScalarFileEnd &&
        result.reg / 2 != reg::FlatScratch / 2)
      return createStringError("illegal instruction: its result is not a register");

  const bool selectsLanes = row.isVectorAlu() && row.has(flag::CrossLane);
  for (auto [index, source, type] : llvm::enumerate(instruction.sources, row.sources)) {
    const bool isWritten = instruction.opcode == v_writelane_b32;
    const bool mustBeScalar =
        type == OperandType::Mask || (selectsLanes && (index > 0 || isWritten));
    const bool mustBeVector =
        (row.has(flag::Matrix) && (index < 2 || source.isRegister())) ||
        (row.isVectorAlu() && row.has(flag::CrossLane | flag::WritesSource | flag::ReadsM0) &&
         index == 0 && !isWritten && instruction.opcode != v_movreld_b32);
    if (source.isVector() ? mustBeScalar : mustBeVector)
      return createStringError("illegal instruction: source " + llvm::Twine(index) + " must be " +
                               (mustBeScalar ? "a scalar" : "a vector register"));
  }
  return Error::success();
}

Error checkLegality(const Instruction &instruction, const Target &target,
                    unsigned vectorRegisters) {
  if (Error error = checkOperands(instruction, vectorRegisters))
    return error;
  const auto isNull = [](const Operand &operand) {
    return operand.isRegister() && operand.reg == reg::Null;
  };
  if (target.generation < Generation::Gfx10 &&
      (llvm::any_of(instruction.results, isNull) || llvm::any_of(instruction.sources, isNull)))
    return createStringError("illegal instruction: this GPU has no null register");
  if (!info(instruction.opcode).isVectorAlu())
    return Error::success();
  if (!target.has(Feature::Vop3Literal) && literalOf(instruction) &&
      encodingOf(instruction, target.generation) >= Format::Vop3)
    return createStringError("illegal instruction: on this GPU a long encoding takes no literal");
  if (Error error = checkConstantBus(instruction, target))
    return error;
  return checkOverlap(instruction, target);
}

} // namespace lathe::isa::gcn
