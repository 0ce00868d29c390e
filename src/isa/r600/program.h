// An Evergreen program: control instructions, some of which run a clause of ALU bundles or fetches.
#pragma once

#include "isa/r600/table.h"
#include "isa/target.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/BinaryFormat/ELF.h>

#include <array>
#include <vector>

namespace lathe::isa::r600 {

inline bool isR600(const Target &target) {
  return target.elfMachine <= llvm::ELF::EF_AMDGPU_MACH_R600_LAST;
}

/// A register is a row of the four channels X, Y, Z and W.
constexpr unsigned ChannelCount = 4;
constexpr unsigned RowCount = 128;
/// At the start, X, Y and Z of these rows hold the ids.
constexpr unsigned WorkItemIdRow = 0;
constexpr unsigned WorkGroupIdRow = 1;

/// Constant buffer 0 has three words each of group counts, grid sizes and group sizes. Then come
/// the kernel's arguments, and then the number of dimensions and three global offsets.
constexpr unsigned FirstArgumentOffset = 36;

/// What a source selects beyond the registers.
namespace selects {
/// Two windows on a constant buffer, which the clause places.
constexpr uint16_t Constants = 128;
constexpr uint16_t WindowRows = 32;
constexpr uint16_t FirstInline = 248;
constexpr uint16_t Literal = 253;
/// The results of the bundle before, in the same clause.
constexpr uint16_t PreviousVector = 254;
constexpr uint16_t PreviousTrans = 255;
} // namespace selects

/// 0, 1.0, 1, -1 and 0.5.
constexpr uint32_t InlineConstants[] = {0, 0x3f800000, 1, 0xffffffff, 0x3f000000};

struct Source {
  uint16_t select = 0;
  uint8_t channel = 0;
  bool negate = false;
  bool absolute = false;
  /// The address register AR is added to the row.
  bool relative = false;

  bool isRegister() const { return select < RowCount; }
  bool isInWindow() const { return !isRegister() && select < RowCount + 2 * selects::WindowRows; }
  bool isPrevious() const { return select > selects::Literal; }
};

enum class Predication : uint8_t { Off = 0, WhereFalse = 2, WhereTrue = 3 };

struct Alu {
  Opcode opcode = Opcode::MOV;
  std::array<Source, 3> allSources;
  uint8_t row = 0;
  uint8_t channel = 0;
  bool writes = true;
  bool relative = false;
  /// Lanes that fail a PRED_SET are inactive after the clause.
  bool updatesActive = false;
  bool updatesPredicate = false;
  Predication predication = Predication::Off;
  /// In which of the three cycles each source is read.
  uint8_t swizzle = 0;

  llvm::ArrayRef<Source> sources() const { return {allSources.data(), info(opcode).sourceCount()}; }
};

struct Literal {
  uint32_t bits = 0;
  /// In place of the bits, the address of this variable of the module.
  std::optional<uint32_t> variable;

  bool operator==(const Literal &) const = default;
};

/// Instructions that run together: all read their sources before any writes.
struct Bundle {
  static constexpr unsigned TransSlot = 4;
  static constexpr unsigned MaxLiterals = 4;

  std::array<std::optional<Alu>, 5> slots;
  llvm::SmallVector<Literal, MaxLiterals> literals;

  unsigned instructionCount() const;
  /// In 64-bit words.
  unsigned size() const { return instructionCount() + (literals.size() + 1) / 2; }
};

/// Whether the register file and the constant cache can deliver all the bundle's sources.
bool fitsReadPorts(const Bundle &bundle);
/// Sets the swizzles so that they can. False if there is no way.
bool chooseSwizzles(Bundle &bundle);

/// The vertex buffers that the driver binds for a kernel.
enum class Buffer : uint8_t { Global = 1, Code = 2, Arguments = 3 };

struct Fetch {
  static constexpr uint8_t Masked = 7;

  Buffer buffer = Buffer::Global;
  /// 1 or 2, which are extended with zeros, or 4, 8 or 16.
  uint8_t bytes = 4;
  uint8_t addressRow = 0;
  uint8_t addressChannel = 0;
  uint16_t offset = 0;
  uint8_t row = 0;
  /// For each channel, which of the words it gets.
  std::array<uint8_t, ChannelCount> words = {Masked, Masked, Masked, Masked};
};

/// The values are CF_INST. That of an ALU clause is the top four bits.
enum class ControlOp : uint8_t {
  Nop = 0x00,
  Fetch = 0x01,
  LoopEnd = 0x05,
  LoopStart = 0x06,
  LoopContinue = 0x08,
  LoopBreak = 0x09,
  Jump = 0x0a,
  Push = 0x0b,
  Else = 0x0d,
  Pop = 0x0e,
  /// Sets the bits of a word that W has to those of X.
  MaskedStore = 0x56,
  Store = 0x57,
  Alu = 0x80,
  AluPushBefore = 0x90,
  AluPopAfter = 0xa0,
};

/// Lines of 16 rows from constant buffer 0.
struct Window {
  uint8_t firstLine = 0;
  uint8_t lineCount = 0;
};

struct Control {
  static constexpr unsigned MaxAluSize = 128;
  static constexpr unsigned MaxFetches = 16;

  ControlOp op = ControlOp::Nop;
  /// Of the clause or of the branch's target, in 64-bit words from the program's start.
  uint32_t address = 0;
  uint8_t popCount = 0;
  bool endsProgram = false;

  std::array<Window, 2> windows;
  std::vector<Bundle> bundles;
  std::vector<Fetch> fetches;

  /// A store takes the number of a word from channel X of `addressRow`.
  uint8_t addressRow = 0;
  uint8_t dataRow = 0;
  uint8_t channelMask = 0;

  bool isAlu() const { return op >= ControlOp::Alu; }
  bool isStore() const { return op == ControlOp::Store || op == ControlOp::MaskedStore; }
  /// In 64-bit words.
  unsigned clauseSize() const;
};

/// The registers that `.AMDGPU.config` sets, as pairs of address and value.
namespace config {
/// SQ_PGM_RESOURCES_LS: the number of rows, and from bit 8 the entries of the control stack.
constexpr uint32_t Resources = 0x288d4;
constexpr uint32_t ShaderControl = 0x2880c;
constexpr uint32_t LdsAllocation = 0x288e8;
/// An entry of the stack holds one loop, or this many pushed masks.
constexpr unsigned MasksInStackEntry = 4;
} // namespace config

/// lathe's own section. For each kernel: the number of arguments, then each one's offset and size.
constexpr llvm::StringLiteral ArgumentSection = ".lathe.arguments";

} // namespace lathe::isa::r600
