// The latencies are those that llvm-mca reports for gfx1100.
#include "run/emulator/clock.h"

#include <llvm/ADT/STLExtras.h>

namespace lathe::run::emulator {
namespace {

using enum Opcode;

Timing vectorTiming(Opcode opcode) {
  const isa::gcn::OpcodeInfo &row = info(opcode);
  const bool isDouble = row.results[0] == OperandType::F64 || row.sources[0] == OperandType::F64;
  if (isDouble)
    return {1, static_cast<uint16_t>(row.has(flag::Transcendental) ? 40 : 38)};
  if (row.has(flag::Transcendental))
    return {1, 10};
  if (llvm::is_contained({v_mul_lo_u32, v_mul_hi_u32, v_mul_hi_i32, v_mad_u64_u32, v_mad_i64_i32},
                         opcode))
    return {1, 8};
  if (row.results[0] == OperandType::I64 || row.sources[0] == OperandType::I64)
    return {1, 6};
  return {1, 5};
}

} // namespace

Timing timingOf(const Operation &operation) {
  const Instruction &instruction = operation.instruction;
  switch (operation.kind) {
  case Kind::ScalarAlu:
    return {1, 2};
  case Kind::VectorAlu:
    return vectorTiming(instruction.opcode);
  case Kind::Matrix:
    return {32, 32};
  case Kind::ScalarMemory:
  case Kind::Lds:
    return {1, 20};
  case Kind::VectorMemory:
    return {1, 320};
  case Kind::Wait:
    if (instruction.opcode == s_nop)
      return {static_cast<uint16_t>((instruction.modifiers.immediate & 15) + 1), 1};
    // The manual lets s_delay_alu run beside the instruction before it.
    return {static_cast<uint16_t>(instruction.opcode != s_delay_alu), 1};
  case Kind::Branch:
  case Kind::Other:
    break;
  }
  return {};
}

} // namespace lathe::run::emulator
