// The mnemonics of older generations.
#pragma once

#include "isa/gcn/table.h"

namespace lathe::isa::gcn {

/// As LLVM's assembler spells it for that generation.
std::string mnemonic(Opcode opcode, Generation generation);

} // namespace lathe::isa::gcn
