// A GPU is a row of features. Passes ask for a feature, never for a GPU by name.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <cstdint>

namespace lathe::isa {

/// Selects the column of opcodes and the layout of the encodings. CDNA 2 and 3 grew from gfx9, and
/// have nothing of gfx10.
enum class Generation : uint8_t { Gfx6, Gfx8, Gfx9, Gfx90a, Gfx942, Gfx10, Gfx11, Gfx12 };
constexpr unsigned GenerationCount = 8;

constexpr bool isCdna(Generation generation) {
  return generation == Generation::Gfx90a || generation == Generation::Gfx942;
}

constexpr bool isGfx9OrCdna(Generation generation) {
  return generation == Generation::Gfx9 || isCdna(generation);
}

// FEATURE(enumerator, name in rules)
#define LATHE_FEATURES(FEATURE)                                                                    \
  FEATURE(Flat, "flat")                                                                            \
  FEATURE(FlatForGlobal, "flat-for-global")                                                        \
  FEATURE(GlobalInstructions, "global-instructions")                                               \
  FEATURE(ScratchInstructions, "scratch-instructions")                                             \
  FEATURE(ApertureRegisters, "aperture-registers")                                                 \
  FEATURE(LdsLimitInM0, "lds-limit-in-m0")                                                         \
  FEATURE(Xnack, "xnack")                                                                          \
  FEATURE(SramEcc, "sramecc")                                                                      \
  FEATURE(AlignedVectorTuples, "aligned-vector-tuples")                                            \
  FEATURE(HalfRegisters, "half-registers")                                                         \
  FEATURE(ScalarFloats, "scalar-floats")                                                           \
  FEATURE(GroupIdsInTrapRegisters, "group-ids-in-trap-registers")                                  \
  FEATURE(SixteenBit, "sixteen-bit")                                                               \
  FEATURE(DoubleRounding, "double-rounding")                                                       \
  FEATURE(SignedSaturation, "signed-saturation")                                                   \
  FEATURE(MinMaxFlush, "min-max-flush")                                                            \
  FEATURE(WideSine, "wide-sine")                                                                   \
  FEATURE(FindLowBit, "ffbl")                                                                      \
  FEATURE(FindHighBit, "ffbh")                                                                     \
  FEATURE(CountBits, "bcnt")                                                                       \
  FEATURE(SgprInitBug, "sgpr-init-bug")                                                            \
  FEATURE(UnalignedLds, "unaligned-lds")                                                           \
  FEATURE(UnalignedAccess, "unaligned-access")                                                     \
  FEATURE(PackedWorkItemIds, "packed-workitem-ids")                                                \
  FEATURE(Vop3Literal, "vop3-literal")                                                             \
  FEATURE(DualIssue, "dual-issue")                                                                 \
  FEATURE(AluDelays, "alu-delays")                                                                 \
  FEATURE(CuMode, "cumode")                                                                        \
  FEATURE(TransUseHazard, "trans-use-hazard")                                                      \
  FEATURE(MadIntraForwardingBug, "mad-intra-forwarding-bug")                                       \
  FEATURE(UserSgprInitBug, "user-sgpr-init-bug")

enum class Feature : uint8_t {
#define LATHE_FEATURE(enumerator, name) enumerator,
  LATHE_FEATURES(LATHE_FEATURE)
#undef LATHE_FEATURE
};

/// A part of a target id. The numbers are the ELF header's.
enum class Setting : uint8_t { Unsupported, Any, Off, On };

struct Target {
  llvm::StringRef name;
  Generation generation;
  /// The EF_AMDGPU_MACH value of the ELF header.
  unsigned elfMachine;
  unsigned waveSize;
  /// How many registers a wave can name, apart from VCC and the other special ones.
  unsigned scalarRegisters;
  unsigned vectorRegisters;
  /// CDNA's a0 to a255. They come out of the same file, after the wave's vector registers.
  unsigned accumulatorRegisters = 0;
  /// Vector registers that one SIMD has for all its waves, and their allocation step.
  unsigned vectorRegisterFile;
  unsigned vectorRegisterGranule;
  unsigned maxWavesPerSimd;
  unsigned ldsBytes;
  /// How many scalar registers and literals one vector instruction may read.
  unsigned constantBusLimit;
  uint64_t features;
  /// Whether the code may have to replay accesses after a page fault.
  Setting xnack = Setting::Unsupported;
  /// With error correction, a 16-bit load clears the other half of its register.
  Setting sramEcc = Setting::Unsupported;

  bool has(Feature feature) const { return (features >> static_cast<unsigned>(feature) & 1) != 0; }
  /// Scalar registers in a lane mask.
  unsigned maskWords() const { return waveSize / 32; }
  /// From gfx10, and outside CU mode, a work-group has two compute units of two SIMDs each.
  bool groupSpansTwoUnits() const {
    return generation >= Generation::Gfx10 && !has(Feature::CuMode);
  }
  unsigned simdsForGroup() const {
    return generation >= Generation::Gfx10 && has(Feature::CuMode) ? 2 : 4;
  }
  /// The name with any settings, such as "gfx942:sramecc+:xnack-".
  std::string id() const;
  unsigned elfFlags() const {
    return elfMachine | static_cast<unsigned>(xnack) << 8 | static_cast<unsigned>(sramEcc) << 10;
  }
};

/// The GPU called `cpu`, as in "tonga" or "gfx900:xnack-", changed by an `-mattr` list such as
/// "+cumode".
llvm::Expected<Target> findTarget(llvm::StringRef cpu, llvm::StringRef attributes = "");

/// The GPU with this EF_AMDGPU_MACH value.
llvm::Expected<Target> findTargetByElfMachine(unsigned machine);

/// The same with the settings in the e_flags of a code object of version 4 or later.
llvm::Expected<Target> findTargetByElfFlags(unsigned flags);

llvm::ArrayRef<Target> allTargets();

/// Its other names, such as "tonga".
llvm::SmallVector<llvm::StringRef> aliasesOf(const Target &target);

} // namespace lathe::isa
