// The symbolic instance of the meanings that cypress's emulator runs.
#include "isa/r600/meaning.h"
#include "proof/rules/machine.h"

namespace lathe::proof {

using namespace isa::r600;

bool isR600Instruction(llvm::StringRef mnemonic) {
  return findOpcode(mnemonic).has_value();
}

llvm::Expected<MachineResults> runR600Instruction(llvm::StringRef mnemonic, bool clamp,
                                                  llvm::ArrayRef<MachineSource> sources) {
  if (clamp)
    return llvm::createStringError("'" + mnemonic + " clamp' has no meaning");
  const Opcode opcode = *findOpcode(mnemonic);
  const OpcodeInfo &row = info(opcode);
  std::array<Term, 3> words;
  for (const auto [index, source] : llvm::enumerate(sources)) {
    if (source.contents.width > 32 ||
        ((source.negate || source.absolute) && !row.takesFloat(index)) ||
        (source.absolute && row.hasThreeSources()))
      return llvm::createStringError("operand " + llvm::Twine(index + 1) + " of '" + mnemonic +
                                     "' has more than 32 bits, or a modifier that it cannot take");
    words[index] = withModifiers(resize(source.contents, 32, true), source.absolute, source.negate);
  }
  return MachineResults{evaluate(opcode, words)};
}

} // namespace lathe::proof
