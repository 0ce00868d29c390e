#include "run/emulator/legality.h"

#include "isa/gcn/dual.h"
#include "isa/gcn/legality.h"

namespace lathe::run::emulator {

llvm::Error checkLegality(const Operation &operation, const isa::Target &target,
                          unsigned vectorRegisters) {
  const Instruction &instruction = operation.instruction;
  if (operation.row->format == Format::Image)
    for (const unsigned number : imageAddress(operation))
      if (llvm::Error error = checkRange(Operand::registers(number), vectorRegisters))
        return error;
  if (!operation.second)
    return isa::gcn::checkLegality(instruction, target, vectorRegisters);
  if (llvm::Error error = checkOperands(instruction, vectorRegisters))
    return error;
  if (!isLegalPair(instruction, *operation.second))
    return llvm::createStringError(
        "illegal instruction: the pair shares a register bank or has too many scalar sources");
  return checkOperands(*operation.second, vectorRegisters);
}

} // namespace lathe::run::emulator
