// The latencies are those that llvm-mca reports for gfx1100.
#include "run/emulator/clock.h"

#include <llvm/ADT/STLExtras.h>

namespace lathe::run::emulator {
namespace {

using enum Opcode;

Timing vectorTiming(Opcode opcode) {
  const isa::gcn::OpcodeInfo &row = info(opcode);
  // A carry or a flag takes a cycle of its own.
  const uint16_t issue = row.resultCount() == 2 ? 2 : 1;
  const bool isDouble = row.results[0] == OperandType::F64 || row.sources[0] == OperandType::F64;
  if (isDouble)
    return {issue, static_cast<uint16_t>(row.has(flag::Transcendental) ? 40 : 38)};
  if (row.has(flag::Transcendental))
    return {issue, 10};
  if (llvm::is_contained({v_mul_lo_u32, v_mul_hi_u32, v_mul_hi_i32, v_mad_u64_u32, v_mad_i64_i32},
                         opcode))
    return {issue, 8};
  if (row.results[0] == OperandType::I64 || row.sources[0] == OperandType::I64)
    return {issue, 6};
  return {issue, 5};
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
