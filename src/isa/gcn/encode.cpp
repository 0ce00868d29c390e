// Packs instructions into gfx11's encodings.
#include "isa/gcn/encode.h"

#include "isa/gcn/dual.h"
#include "isa/gcn/fields.h"

#include <llvm/Support/MathExtras.h>

namespace lathe::isa::gcn {
namespace {

using namespace field;

bool isVcc(const Operand &operand) {
  return operand.isRegister() && operand.reg == reg::Vcc;
}

/// A short format reaches both halves of the first 128 vector registers, and the low half of
/// anything else.
bool fitsShortField(const Operand &operand, OperandType type) {
  if (!isHalfRegister(type))
    return true;
  return operand.isVector() ? operand.reg < reg::FirstVector + HighHalfBit : !operand.highHalf;
}

bool fitsShortFormat(const Instruction &instruction, const OpcodeInfo &row) {
  const Modifiers &modifiers = instruction.modifiers;
  if (modifiers.clamp || modifiers.outputScale != 0)
    return false;
  if (row.format != Format::Vop1 && !instruction.sources[1].isVector())
    return false;

  const auto fits = [](const Operand &operand, OperandType type) {
    return type == OperandType::Mask ? isVcc(operand) : fitsShortField(operand, type);
  };
  for (unsigned index = 0; index < 3; ++index) {
    const Operand &source = instruction.sources[index];
    if ((source.negate || source.absolute) && !modifiers.dpp)
      return false;
    if (!fits(source, row.sources[index]))
      return false;
  }
  return row.has(flag::WritesExec) || (fits(instruction.results[0], row.results[0]) &&
                                       fits(instruction.results[1], row.results[1]));
}

unsigned registerOrNull(const Operand &operand) {
  return operand.isRegister() ? operand.reg : reg::Null;
}

unsigned sourceField(const Instruction &instruction, unsigned index) {
  const Operand &source = instruction.sources[index];
  if (index == 0 && instruction.modifiers.dpp)
    return DppSource;
  if (source.kind == Operand::Kind::Constant)
    return constantField(source.value, sourceType(instruction, index));
  return source.kind == Operand::Kind::Literal ? LiteralField : source.reg;
}

unsigned halfBit(const Operand &operand) {
  return operand.highHalf ? HighHalfBit : 0;
}

/// One bit for each source.
struct SourceBits {
  unsigned negate = 0;
  unsigned absolute = 0;
  unsigned highHalf = 0;
  uint64_t fields = 0;
};

SourceBits collectLongSources(const Instruction &instruction, const OpcodeInfo &row) {
  SourceBits bits;
  const unsigned count = row.has(flag::TiedToSource2) ? 2 : std::min(row.sourceCount(), 3U);
  for (unsigned index = 0; index < count; ++index) {
    const Operand &source = instruction.sources[index];
    bits.negate |= source.negate << index;
    bits.absolute |= source.absolute << index;
    bits.highHalf |= source.highHalf << index;
    bits.fields |= vop3::Sources[index](sourceField(instruction, index));
  }
  return bits;
}

uint64_t encodeScalar(const Instruction &instruction, const OpcodeInfo &row) {
  const unsigned destination = row.resultCount() > 0 ? registerOrNull(instruction.results[0]) : 0;
  if (row.format != Format::Sopk)
    return sop::Destination(destination) | sop::Source0(sourceField(instruction, 0)) |
           sop::Source1(sourceField(instruction, 1));

  const bool namesSource = row.resultCount() == 0 && !fixedLiteralSource(instruction.opcode);
  return sop::Destination(namesSource ? registerOrNull(instruction.sources[0]) : destination) |
         sop::Immediate(instruction.modifiers.immediate);
}

uint64_t encodeScalarMemory(const Instruction &instruction, const OpcodeInfo &row) {
  if (!row.has(flag::Load))
    return 0;
  const Modifiers &modifiers = instruction.modifiers;
  return smem::Data(instruction.results[0].reg) | smem::BasePair(instruction.sources[0].reg / 2) |
         smem::ScalarOffset(registerOrNull(instruction.sources[1])) |
         smem::Offset(modifiers.immediate) | smem::Glc(modifiers.glc) | smem::Dlc(modifiers.dlc);
}

uint64_t encodeShortVector(const Instruction &instruction, const OpcodeInfo &row) {
  const Operand &destination = instruction.results[0];
  const Operand &second = instruction.sources[fixedLiteralSource(instruction.opcode) == 1U ? 2 : 1];
  const unsigned firstHalf = instruction.modifiers.dpp ? 0 : halfBit(instruction.sources[0]);
  uint64_t bits = vop::Source0(sourceField(instruction, 0) | firstHalf);
  if (row.format != Format::Vop1)
    bits |= vop::Source1(second.reg | halfBit(second));
  if (row.format != Format::Vopc)
    bits |= vop::Destination(destination.reg | halfBit(destination));
  return bits;
}

uint64_t encodeLongVector(const Instruction &instruction, const OpcodeInfo &row) {
  const Modifiers &modifiers = instruction.modifiers;
  const SourceBits sources = collectLongSources(instruction, row);
  const unsigned destination =
      row.has(flag::WritesExec) ? reg::Exec : registerOrNull(instruction.results[0]);
  const uint64_t bits = vop3::Destination(destination) | sources.fields |
                        vop3::Negate(sources.negate) | vop3::Clamp(modifiers.clamp) |
                        vop3::Scale(modifiers.outputScale);
  if (row.resultCount() == 2)
    return bits | vop3::MaskResult(registerOrNull(instruction.results[1]));
  if (isPermuteLanes(instruction.opcode))
    return bits | vop3::OpSel(modifiers.fetchInactive | modifiers.boundControl << 1);
  return bits | vop3::Absolute(sources.absolute) |
         vop3::OpSel(sources.highHalf | instruction.results[0].highHalf << 3);
}

uint64_t encodePacked(const Instruction &instruction, const OpcodeInfo &row) {
  const Modifiers &modifiers = instruction.modifiers;
  const SourceBits sources = collectLongSources(instruction, row);
  const bool isMixed = row.has(flag::MixedPrecision);
  // An op_sel_hi bit is set wherever it has no meaning.
  unsigned opSelHigh = isMixed || isPacked(row.sources[0]) ? modifiers.opSelHigh : 7;
  if (!isMixed && !isPacked(row.sources[2]))
    opSelHigh |= 4;
  return vop3::Destination(instruction.results[0].reg) | sources.fields |
         vop3::Negate(sources.negate) | vop3::Clamp(modifiers.clamp) |
         vop3p::OpSel(sources.highHalf) |
         vop3p::NegateHigh(isMixed ? sources.absolute : modifiers.negateHigh) |
         vop3p::OpSelHigh(opSelHigh) | vop3p::OpSelHigh2(opSelHigh >> 2);
}

uint64_t encodeLds(const Instruction &instruction) {
  uint64_t bits =
      ds::Offset(instruction.modifiers.immediate) | ds::Destination(instruction.results[0].reg);
  for (unsigned index = 0; index < 3; ++index)
    bits |= ds::Sources[index](instruction.sources[index].reg);
  return bits;
}

uint64_t encodeFlat(const Instruction &instruction, const OpcodeInfo &row) {
  const Modifiers &modifiers = instruction.modifiers;
  const auto &[address, data, scalarAddress, unused] = instruction.sources;
  const bool glc = row.has(flag::Atomic) ? instruction.results[0].isRegister() : modifiers.glc;
  return flat::Offset(modifiers.immediate) | flat::Glc(glc) | flat::Slc(modifiers.slc) |
         flat::Dlc(modifiers.dlc) | flat::Address(address.reg) | flat::Data(data.reg) |
         flat::ScalarAddress(registerOrNull(scalarAddress)) |
         flat::ScratchHasAddress(row.format == Format::Scratch && address.isRegister()) |
         flat::Destination(instruction.results[0].reg);
}

uint64_t encodeImage(const Instruction &instruction, const OpcodeInfo &row) {
  const Modifiers &modifiers = instruction.modifiers;
  const auto &[address, stored, resource, sampler] = instruction.sources;
  return image::Dimension(modifiers.dimension) | image::Unorm(modifiers.unorm) |
         image::Dmask(modifiers.dmask) | image::Glc(modifiers.glc) | image::Slc(modifiers.slc) |
         image::Dlc(modifiers.dlc) | image::A16(modifiers.a16) | image::D16(modifiers.d16) |
         image::Address(address.reg) |
         image::Data(row.has(flag::Store) ? stored.reg : instruction.results[0].reg) |
         image::ResourceQuad(resource.reg / 4) | image::SamplerQuad(sampler.reg / 4);
}

uint64_t encodeOperands(const Instruction &instruction, const OpcodeInfo &row, Format format) {
  switch (format) {
  case Format::Sop2:
  case Format::Sop1:
  case Format::Sopc:
  case Format::Sopk:
    return encodeScalar(instruction, row);
  case Format::Sopp:
    return sop::Immediate(instruction.modifiers.immediate);
  case Format::Smem:
    return encodeScalarMemory(instruction, row);
  case Format::Vop2:
  case Format::Vop1:
  case Format::Vopc:
    return encodeShortVector(instruction, row);
  case Format::Vop3:
    return encodeLongVector(instruction, row);
  case Format::Vop3p:
    return encodePacked(instruction, row);
  case Format::Ds:
    return encodeLds(instruction);
  case Format::Global:
  case Format::Scratch:
  case Format::Flat:
    return encodeFlat(instruction, row);
  case Format::Image:
    return encodeImage(instruction, row);
  case Format::Mubuf:
    break;
  }
  return 0;
}

uint32_t encodeDpp(const Instruction &instruction, bool isShort) {
  const Modifiers &modifiers = instruction.modifiers;
  const Operand &source = instruction.sources[0];
  uint64_t bits = dpp16::Source(source.reg | (isShort ? halfBit(source) : 0)) |
                  dpp16::Control(modifiers.dppControl) |
                  dpp16::FetchInactive(modifiers.fetchInactive) |
                  dpp16::BoundControl(modifiers.boundControl) |
                  dpp16::BankMask(modifiers.bankMask) | dpp16::RowMask(modifiers.rowMask);
  for (unsigned index = 0; isShort && index < 2; ++index)
    bits |= dpp16::Negate[index](instruction.sources[index].negate) |
            dpp16::Absolute[index](instruction.sources[index].absolute);
  return static_cast<uint32_t>(bits);
}

} // namespace

std::optional<uint32_t> literalOf(const Instruction &instruction) {
  const std::optional<unsigned> fixed = fixedLiteralSource(instruction.opcode);
  for (unsigned index = 0; index < 3; ++index) {
    const Operand &source = instruction.sources[index];
    if (source.kind < Operand::Kind::Constant)
      continue;
    const OperandType type = sourceType(instruction, index);
    if (fixed == index || needsLiteral(source, type))
      return literalWord(source.value, type);
  }
  return std::nullopt;
}

Format encodingOf(const Instruction &instruction) {
  const OpcodeInfo &row = info(instruction.opcode);
  return !row.hasTwoEncodings() || fitsShortFormat(instruction, row) ? row.format : Format::Vop3;
}

unsigned encodedSize(const Instruction &instruction) {
  const bool hasExtraWord = instruction.modifiers.dpp || literalOf(instruction).has_value();
  return 4 * (layoutOf(encodingOf(instruction)).words + hasExtraWord);
}

void encode(const Instruction &instruction, const Target &target,
            llvm::SmallVectorImpl<uint32_t> &words) {
  const OpcodeInfo &row = info(instruction.opcode);
  const Format format = encodingOf(instruction);
  const Layout &layout = layoutOf(format);
  const unsigned number =
      row.number(target.generation) + (format == row.format ? 0 : longFormOffset(row.format));
  const uint64_t bits =
      layout.pattern | layout.opcode(number) | encodeOperands(instruction, row, format);

  words.push_back(static_cast<uint32_t>(bits));
  if (layout.words == 2)
    words.push_back(static_cast<uint32_t>(bits >> 32));
  if (instruction.modifiers.dpp)
    words.push_back(encodeDpp(instruction, layout.words == 1));
  else if (const std::optional<uint32_t> literal = literalOf(instruction))
    words.push_back(*literal);
}

unsigned encodedPairSize(const Instruction &x, const Instruction &y) {
  return literalOf(x) || literalOf(y) ? 12 : 8;
}

void encodePair(const Instruction &x, const Instruction &y,
                llvm::SmallVectorImpl<uint32_t> &words) {
  const auto sources = [](const Instruction &half) {
    return encodeShortVector(half, info(half.opcode)) & ~vop::Destination(UINT64_MAX);
  };
  const uint64_t bits =
      vopd::Pattern | sources(x) | sources(y) << 32 | vopd::OpcodeX(*dualNumber(x.opcode)) |
      vopd::OpcodeY(*dualNumber(y.opcode)) | vopd::DestinationX(x.results[0].reg) |
      vopd::DestinationPairY(y.results[0].reg / 2);
  words.append({llvm::Lo_32(bits), llvm::Hi_32(bits)});
  if (const std::optional<uint32_t> literal = literalOf(literalOf(x) ? x : y))
    words.push_back(*literal);
}

} // namespace lathe::isa::gcn
