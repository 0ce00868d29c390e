// Runs the scalar meanings of src/isa on a wave's registers.
#include "isa/gcn/meaning.h"
#include "run/emulator/alu.h"
#include "semantics/word_domain.h"

namespace lathe::run::emulator {

llvm::Error runScalarAlu(const Instruction &instruction, Registers &registers) {
  using semantics::Word;
  const isa::gcn::OpcodeInfo &row = info(instruction.opcode);
  const auto read = [&](const Operand &operand, OperandType type) {
    return Word::constant(std::max(bitsOf(type), 1U), registers.readScalar(operand));
  };
  const Operand &result = instruction.results[0];
  const Operand exec = Operand::registers(reg::Exec, result.words);
  const bool savesExec = row.has(flag::WritesExec);
  const isa::gcn::LaneInputs<Word> in{.a = read(instruction.sources[0], row.sources[0]),
                                      .b = savesExec ? read(exec, row.sources[0])
                                                     : read(instruction.sources[1], row.sources[1]),
                                      .bit = registers.scc(),
                                      .destination = read(result, row.results[0])};
  const auto out = evaluateScalar(instruction, in);
  if (!out)
    return llvm::createStringError("it is not emulated");

  registers.writeScalar(result, savesExec ? in.b.bits : out->value.bits);
  if (savesExec)
    registers.writeScalar(exec, out->value.bits);
  if (row.has(flag::WritesScc))
    registers.scalar(reg::Scc) = out->bit;
  return llvm::Error::success();
}

} // namespace lathe::run::emulator
