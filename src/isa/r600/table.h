// The ALU instructions of Evergreen, the R600 generation to which cypress belongs.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace lathe::isa::r600 {

enum class Opcode : uint8_t {
#define ALU(mnemonic, number, sources, unit) mnemonic,
#include "isa/r600/opcodes.def"
};

/// A bundle has four vector slots, one for each channel, and the transcendental slot.
enum class Unit : uint8_t { Any, Vector, Trans };

struct OpcodeInfo {
  llvm::StringLiteral name;
  uint8_t number;
  llvm::StringLiteral sources;
  Unit unit;

  unsigned sourceCount() const { return sources.size(); }
  bool takesFloat(unsigned index) const { return sources[index] == 'f'; }
  /// The encoding of three sources has no room for absolute values, nor for a write mask.
  bool hasThreeSources() const { return sourceCount() == 3; }
};

inline constexpr OpcodeInfo OpcodeTable[] = {
#define ALU(mnemonic, number, sources, unit) {#mnemonic, number, sources, Unit::unit},
#include "isa/r600/opcodes.def"
};

constexpr const OpcodeInfo &info(Opcode opcode) {
  return OpcodeTable[static_cast<unsigned>(opcode)];
}

template <typename Test> std::optional<Opcode> findOpcodeIf(const Test &test) {
  for (const OpcodeInfo &row : OpcodeTable)
    if (test(row))
      return static_cast<Opcode>(&row - OpcodeTable);
  return std::nullopt;
}

inline std::optional<Opcode> findOpcode(llvm::StringRef mnemonic) {
  return findOpcodeIf([&](const OpcodeInfo &row) { return row.name == mnemonic; });
}

} // namespace lathe::isa::r600
