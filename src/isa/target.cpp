// The table of GPUs, and what -mattr may change in a row.
#include "isa/target.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/ELF.h>

namespace lathe::isa {
namespace {

template <class... Features> constexpr uint64_t featureBits(Features... features) {
  return ((uint64_t{1} << static_cast<unsigned>(features)) | ...);
}

constexpr Target Targets[] = {
    {.name = "gfx1100",
     .generation = Generation::Gfx11,
     .elfMachine = llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX1100,
     .waveSize = 32,
     .scalarRegisters = 106,
     .vectorRegisters = 256,
     .vectorRegisterFile = 1536,
     .vectorRegisterGranule = 24,
     .maxWavesPerSimd = 16,
     .ldsBytes = 65536,
     .constantBusLimit = 2,
     .features = featureBits(Feature::UnalignedAccess, Feature::PackedWorkItemIds,
                             Feature::Vop3Literal, Feature::TransUseHazard,
                             Feature::MadIntraForwardingBug, Feature::UserSgprInitBug)},
    // It has a back end of its own, in which a vector register has four words.
    {.name = "cypress",
     .elfMachine = llvm::ELF::EF_AMDGPU_MACH_R600_CYPRESS,
     .waveSize = 64,
     .vectorRegisters = 124,
     .vectorRegisterFile = 248,
     .vectorRegisterGranule = 1,
     .maxWavesPerSimd = 24},
};

llvm::Error applyAttribute(Target &target, llvm::StringRef attribute) {
  llvm::StringRef name = attribute;
  const bool enable = !name.consume_front("-");
  if (enable)
    name.consume_front("+");

  if (name == "cumode") {
    target.features &= ~featureBits(Feature::CuMode);
    target.features |= enable ? featureBits(Feature::CuMode) : 0;
    return llvm::Error::success();
  }
  if (name == "wavefrontsize32" || name == "wavefrontsize64") {
    if (enable == (name == "wavefrontsize32"))
      return llvm::Error::success();
    return llvm::createStringError("'" + attribute + "' asks for wave64, which is not supported");
  }
  return llvm::createStringError("unknown feature '" + attribute + "' for " + target.name +
                                 " (known: cumode, wavefrontsize32)");
}

} // namespace

llvm::Expected<Target> findTarget(llvm::StringRef cpu, llvm::StringRef attributes) {
  const Target *row = llvm::find_if(Targets, [&](const Target &each) { return each.name == cpu; });
  if (row == std::end(Targets)) {
    auto names = llvm::map_range(Targets, [](const Target &each) { return each.name; });
    return llvm::createStringError("unknown GPU '" + cpu + "' (known: " + llvm::join(names, ", ") +
                                   ")");
  }
  Target target = *row;
  for (llvm::StringRef attribute : llvm::split(attributes, ','))
    if (!attribute.empty())
      if (llvm::Error error = applyAttribute(target, attribute))
        return error;
  return target;
}

llvm::Expected<Target> findTargetByElfMachine(unsigned machine) {
  for (const Target &target : Targets)
    if (target.elfMachine == machine)
      return target;
  return llvm::createStringError("unknown GPU 0x" + llvm::utohexstr(machine, true) +
                                 " in the ELF header");
}

} // namespace lathe::isa
