// A GPU is a row of features. Passes ask for a feature, never for a GPU by name.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <cstdint>

namespace lathe::isa {

/// Selects the column of opcodes and the layout of the encodings.
enum class Generation : uint8_t { Gfx11 };
constexpr unsigned GenerationCount = 1;

// FEATURE(enumerator, name in rules)
#define LATHE_FEATURES(FEATURE)                                                                    \
  FEATURE(UnalignedAccess, "unaligned-access")                                                     \
  FEATURE(PackedWorkItemIds, "packed-workitem-ids")                                                \
  FEATURE(Vop3Literal, "vop3-literal")                                                             \
  FEATURE(CuMode, "cumode")                                                                        \
  FEATURE(TransUseHazard, "trans-use-hazard")                                                      \
  FEATURE(MadIntraForwardingBug, "mad-intra-forwarding-bug")                                       \
  FEATURE(UserSgprInitBug, "user-sgpr-init-bug")

enum class Feature : uint8_t {
#define LATHE_FEATURE(enumerator, name) enumerator,
  LATHE_FEATURES(LATHE_FEATURE)
#undef LATHE_FEATURE
};

struct Target {
  llvm::StringRef name;
  Generation generation;
  /// The EF_AMDGPU_MACH value of the ELF header.
  unsigned elfMachine;
  unsigned waveSize;
  /// How many registers a wave can name, apart from VCC and the other special ones.
  unsigned scalarRegisters;
  unsigned vectorRegisters;
  /// Vector registers of wave32 that one SIMD has for all its waves, and their allocation step.
  unsigned vectorRegisterFile;
  unsigned vectorRegisterGranule;
  unsigned maxWavesPerSimd;
  unsigned ldsBytes;
  /// How many scalar registers and literals one vector instruction may read.
  unsigned constantBusLimit;
  uint64_t features;

  bool has(Feature feature) const { return (features >> static_cast<unsigned>(feature) & 1) != 0; }
  /// Scalar registers in a lane mask.
  unsigned maskWords() const { return waveSize / 32; }
};

/// The GPU called `cpu`, changed by an `-mattr` list such as "+cumode".
llvm::Expected<Target> findTarget(llvm::StringRef cpu, llvm::StringRef attributes = "");

/// The GPU with this EF_AMDGPU_MACH value.
llvm::Expected<Target> findTargetByElfMachine(unsigned machine);

} // namespace lathe::isa
