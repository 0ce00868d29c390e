// Program control (RDNA3 ISA, chapter 5), and the instructions on hardware registers and caches.
#include "isa/gcn/waits.h"
#include "run/emulator/wave.h"

#include <llvm/Support/MathExtras.h>

namespace lathe::run::emulator {
namespace {

using enum Opcode;
using llvm::createStringError;
using llvm::Error;

constexpr unsigned ModeRegister = 1;
/// The first of gfx10's two.
constexpr unsigned FlatScratchRegister = 20;
/// What the compilers use for llvm.debugtrap, which does nothing without a debugger.
constexpr int DebugTrap = 3;

bool isTaken(Opcode opcode, Registers &registers) {
  switch (opcode) {
  case s_cbranch_scc0:
  case s_cbranch_scc1:
    return registers.scc() == (opcode == s_cbranch_scc1);
  case s_cbranch_vccz:
  case s_cbranch_vccnz:
    return (registers.mask(reg::Vcc) == 0) == (opcode == s_cbranch_vccz);
  case s_cbranch_execz:
  case s_cbranch_execnz:
    return (registers.exec() == 0) == (opcode == s_cbranch_execz);
  default:
    return true;
  }
}

void branch(const Operation &operation, Wave &wave) {
  const Instruction &instruction = operation.instruction;
  if (!isTaken(instruction.opcode, wave.registers))
    return;
  const uint64_t next = wave.programCounter;
  wave.programCounter = operation.row->has(flag::Jumps)
                            ? wave.registers.readScalar(instruction.sources[0])
                            : next + 4 * int64_t{instruction.modifiers.immediate};
  wave.registers.writeScalar(instruction.results[0], next);
  wave.clock.takeBranch();
}

void waitFor(Wave &wave, Queue queue, unsigned allowed) {
  wave.clock.stallUntil(wave.waits.waitFor(queue, allowed));
}

void waitForCounts(Wave &wave, isa::gcn::WaitCounts counts) {
  waitFor(wave, Queue::VectorLoads, counts.vectorMemory);
  waitFor(wave, Queue::Exports, counts.exports);
  waitFor(wave, Queue::Lds, counts.ldsAndScalar);
  waitFor(wave, Queue::ScalarLoads, counts.ldsAndScalar);
}

void setModeBits(Wave &wave, unsigned offset, unsigned width, uint32_t value) {
  const uint32_t mask = llvm::maskTrailingOnes<uint32_t>(width) << offset;
  wave.mode = (wave.mode & ~mask) | (value << offset & mask);
}

Error accessHardwareRegister(const Instruction &instruction, Wave &wave) {
  const unsigned field = instruction.modifiers.immediate;
  const unsigned offset = field >> 6 & 31;
  const unsigned width = (field >> 11 & 31) + 1;
  if ((field & 62) == FlatScratchRegister && instruction.opcode != s_getreg_b32 && width == 32) {
    wave.registers.scalar(reg::FlatScratch + field % 2) =
        wave.registers.readScalar(instruction.sources[0]);
    return Error::success();
  }
  if ((field & 63) != ModeRegister)
    return createStringError("of the hardware registers, only MODE is emulated");
  if (instruction.opcode == s_getreg_b32)
    wave.registers.writeScalar(instruction.results[0],
                               wave.mode >> offset & llvm::maskTrailingOnes<uint32_t>(width));
  else
    setModeBits(wave, offset, width, wave.registers.readScalar(instruction.sources[0]));
  return Error::success();
}

Error sendMessage(const Instruction &instruction, const Wave &wave) {
  if (!releasesVectorRegisters(instruction))
    return createStringError("this message is not emulated");
  if (const Operation *store = wave.waits.findPendingScratchStore())
    return createStringError(
        "hazard: it also gives back the scratch memory, but no wait has covered " +
        wave.group.code.describe(*store));
  return Error::success();
}

} // namespace

bool isControl(const Operation &operation) {
  const Opcode opcode = operation.instruction.opcode;
  return operation.kind >= Kind::Branch || opcode == s_getpc_b64 || opcode == s_getreg_b32 ||
         opcode == s_setreg_b32 || opcode == s_setreg_imm32_b32;
}

Error runControl(const Operation &operation, Wave &wave) {
  const Instruction &instruction = operation.instruction;
  const int immediate = instruction.modifiers.immediate;
  if (operation.kind == Kind::Branch) {
    branch(operation, wave);
    return Error::success();
  }
  switch (instruction.opcode) {
  case s_waitcnt:
    waitForCounts(wave, isa::gcn::WaitCounts::unpack(immediate, wave.group.target.generation));
    break;
  case s_waitcnt_vscnt:
    waitFor(wave, Queue::VectorStores,
            (wave.registers.readScalar(instruction.sources[0]) + immediate) &
                isa::gcn::WaitCounts::MaxVectorStores);
    break;
  case s_barrier:
    wave.state = Wave::State::AtBarrier;
    break;
  case s_endpgm:
    wave.state = Wave::State::Ended;
    break;
  case s_getpc_b64:
    wave.registers.writeScalar(instruction.results[0], wave.programCounter);
    break;
  case s_round_mode:
  case s_denorm_mode:
    setModeBits(wave, instruction.opcode == s_round_mode ? 0 : 4, 4, immediate);
    break;
  case s_getreg_b32:
  case s_setreg_b32:
  case s_setreg_imm32_b32:
    return accessHardwareRegister(instruction, wave);
  case s_dcache_inv:
    wave.group.stores.invalidateScalarCache();
    break;
  case s_sendmsg:
    return sendMessage(instruction, wave);
  case s_trap:
  case s_sendmsghalt:
    if (instruction.opcode == s_trap && immediate == DebugTrap)
      break;
    return createStringError("the kernel trapped");
  case s_code_end:
    return createStringError("the wave ran past the end of its code");
  default: // Hints, and invalidations of caches that are not modelled.
    break;
  }
  return Error::success();
}

} // namespace lathe::run::emulator
