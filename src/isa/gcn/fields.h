// The bit fields of gfx11's encodings (RDNA3 ISA, chapter 15), for the encoder and the decoder.
#pragma once

#include "isa/gcn/table.h"

namespace lathe::isa::gcn::field {

/// Bits 32 and up are in the second word.
struct Field {
  uint8_t low;
  uint8_t width;

  constexpr uint64_t mask() const { return (uint64_t{1} << width) - 1; }
  constexpr uint64_t operator()(uint64_t value) const { return (value & mask()) << low; }
  constexpr unsigned in(uint64_t bits) const { return static_cast<unsigned>(bits >> low & mask()); }
};

struct Layout {
  /// The first word's fixed bits, and which those are.
  uint32_t pattern;
  uint32_t patternMask;
  Field opcode;
  /// Without a literal or DPP word.
  uint8_t words;
};

/// In the order of Format.
constexpr Layout Layouts[] = {
    {0x8000'0000, 0xc000'0000, {23, 7}, 1},  // Sop2
    {0xbe80'0000, 0xff80'0000, {8, 8}, 1},   // Sop1
    {0xbf00'0000, 0xff80'0000, {16, 7}, 1},  // Sopc
    {0xb000'0000, 0xf000'0000, {23, 5}, 1},  // Sopk
    {0xbf80'0000, 0xff80'0000, {16, 7}, 1},  // Sopp
    {0xf400'0000, 0xfc00'0000, {18, 8}, 2},  // Smem
    {0x0000'0000, 0x8000'0000, {25, 6}, 1},  // Vop2
    {0x7e00'0000, 0xfe00'0000, {9, 8}, 1},   // Vop1
    {0x7c00'0000, 0xfe00'0000, {17, 8}, 1},  // Vopc
    {0xd400'0000, 0xfc00'0000, {16, 10}, 2}, // Vop3
    {0xcc00'0000, 0xff00'0000, {16, 7}, 2},  // Vop3p
    {0xd800'0000, 0xfc00'0000, {18, 8}, 2},  // Ds
    {0xdc02'0000, 0xfc03'0000, {18, 7}, 2},  // Global
    {0xdc01'0000, 0xfc03'0000, {18, 7}, 2},  // Scratch
    {0xdc00'0000, 0xfc03'0000, {18, 7}, 2},  // Flat
    {0xe000'0000, 0xfc00'0000, {18, 8}, 2},  // Mubuf
    {0xf000'0000, 0xfc00'0000, {18, 8}, 2},  // Image
};

constexpr const Layout &layoutOf(Format format) {
  return Layouts[static_cast<unsigned>(format)];
}

/// What the Vop3 form adds to the opcode number of a short format.
constexpr unsigned longFormOffset(Format format) {
  return format == Format::Vop2 ? 256 : format == Format::Vop1 ? 384 : 0;
}

/// In src0, says that a DPP16 word follows.
constexpr unsigned DppSource = 250;
/// In the short formats, the top bit of a 16-bit operand's register number picks the high half.
constexpr unsigned HighHalfBit = 128;

namespace sop {
constexpr Field Source0{0, 8}, Source1{8, 8}, Destination{16, 7}, Immediate{0, 16};
}
namespace smem {
constexpr Field BasePair{0, 6}, Data{6, 7}, Dlc{13, 1}, Glc{14, 1}, Offset{32, 21},
    ScalarOffset{57, 7};
}
namespace vop {
constexpr Field Source0{0, 9}, Source1{9, 8}, Destination{17, 8};
}
namespace vop3 {
constexpr Field Destination{0, 8}, Absolute{8, 3}, OpSel{11, 4}, Clamp{15, 1}, Scale{59, 2},
    Negate{61, 3};
constexpr Field Sources[] = {{32, 9}, {41, 9}, {50, 9}};
/// In place of Absolute and OpSel, where there are two results.
constexpr Field MaskResult{8, 7};
} // namespace vop3
namespace vop3p {
constexpr Field NegateHigh{8, 3}, OpSel{11, 3}, OpSelHigh2{14, 1}, OpSelHigh{59, 2};
}
namespace vopd {
constexpr uint32_t Pattern = 0xc800'0000, PatternMask = 0xfc00'0000;
constexpr Field OpcodeY{17, 5}, OpcodeX{22, 4}, DestinationPairY{49, 7}, DestinationX{56, 8};
} // namespace vopd
namespace dpp16 {
constexpr Field Source{0, 8}, Control{8, 9}, FetchInactive{18, 1}, BoundControl{19, 1},
    BankMask{24, 4}, RowMask{28, 4};
constexpr Field Negate[] = {{20, 1}, {22, 1}}, Absolute[] = {{21, 1}, {23, 1}};
} // namespace dpp16
namespace ds {
constexpr Field Offset{0, 16}, Gds{17, 1}, Destination{56, 8};
constexpr Field Sources[] = {{32, 8}, {40, 8}, {48, 8}};
} // namespace ds
namespace flat {
constexpr Field Offset{0, 13}, Dlc{13, 1}, Glc{14, 1}, Slc{15, 1}, Address{32, 8}, Data{40, 8},
    ScalarAddress{48, 7}, ScratchHasAddress{55, 1}, Destination{56, 8};
}
namespace image {
constexpr Field ScatteredAddress{0, 1}, Dimension{2, 3}, Unorm{7, 1}, Dmask{8, 4}, Slc{12, 1},
    Dlc{13, 1}, Glc{14, 1}, A16{16, 1}, D16{17, 1}, Address{32, 8}, Data{40, 8},
    ResourceQuad{48, 5}, SamplerQuad{58, 5};
}

} // namespace lathe::isa::gcn::field
