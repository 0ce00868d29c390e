// The table of GPUs, and what -mattr may change in a row.
#include "isa/target.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/ELF.h>

namespace lathe::isa {
namespace {

using namespace llvm::ELF;
using enum Feature;
using llvm::StringRef;

template <class... Features> constexpr uint64_t featureBits(Features... features) {
  return ((uint64_t{1} << static_cast<unsigned>(features)) | ...);
}

// What each generation added and kept.
constexpr uint64_t FromGfx6 = featureBits(FindLowBit, FindHighBit, CountBits);
constexpr uint64_t FromGfx8 =
    FromGfx6 | featureBits(Flat, SixteenBit, DoubleRounding, UnalignedAccess);
constexpr uint64_t FromGfx9 = FromGfx8 | featureBits(GlobalInstructions, ApertureRegisters,
                                                     SignedSaturation, MinMaxFlush, UnalignedLds);
constexpr uint64_t FromGfx10 = FromGfx9 | featureBits(Vop3Literal, WideSine);
constexpr uint64_t FromGfx11 =
    FromGfx10 | featureBits(ScratchInstructions, PackedWorkItemIds, DualIssue, AluDelays);

constexpr uint64_t Gfx8Features = FromGfx8 | featureBits(FlatForGlobal, LdsLimitInM0);
constexpr uint64_t CdnaFeatures =
    FromGfx9 | featureBits(Xnack, SramEcc, AlignedVectorTuples, PackedWorkItemIds);
constexpr uint64_t Rdna3Features =
    FromGfx11 | featureBits(HalfRegisters, TransUseHazard, MadIntraForwardingBug);
constexpr uint64_t Rdna35Features = FromGfx11 | featureBits(HalfRegisters, ScalarFloats);
// It has the half registers too, but llvm-mc takes their names only with an option.
constexpr uint64_t Rdna4Features = FromGfx11 | featureBits(ScalarFloats, GroupIdsInTrapRegisters);

constexpr Target gcn(StringRef name, Generation generation, unsigned elfMachine,
                     unsigned scalarRegisters, uint64_t features) {
  return {.name = name,
          .generation = generation,
          .elfMachine = elfMachine,
          .waveSize = 64,
          .scalarRegisters = scalarRegisters,
          .vectorRegisters = 256,
          .vectorRegisterFile = 256,
          .vectorRegisterGranule = 4,
          .maxWavesPerSimd = 10,
          .ldsBytes = generation == Generation::Gfx6 ? 32768U : 65536U,
          .constantBusLimit = 1,
          .features = features,
          .xnack = (features & featureBits(Xnack)) != 0 ? Setting::Any : Setting::Unsupported};
}

constexpr Target cdna(StringRef name, Generation generation, unsigned elfMachine,
                      uint64_t features) {
  Target target = gcn(name, generation, elfMachine, 102, features);
  target.accumulatorRegisters = 256;
  target.vectorRegisterFile = 512;
  target.vectorRegisterGranule = 8;
  target.maxWavesPerSimd = 8;
  target.sramEcc = Setting::Any;
  return target;
}

constexpr Target rdna(StringRef name, Generation generation, unsigned elfMachine,
                      unsigned vectorRegisterFile, uint64_t features) {
  return {.name = name,
          .generation = generation,
          .elfMachine = elfMachine,
          .waveSize = 32,
          .scalarRegisters = 106,
          .vectorRegisters = 256,
          .vectorRegisterFile = vectorRegisterFile,
          .vectorRegisterGranule = vectorRegisterFile / 64,
          .maxWavesPerSimd = 16,
          .ldsBytes = 65536,
          .constantBusLimit = 2,
          .features = features};
}

using enum Generation;

constexpr Target Targets[] = {
    gcn("gfx600", Gfx6, EF_AMDGPU_MACH_AMDGCN_GFX600, 100, FromGfx6 | featureBits(LdsLimitInM0)),
    gcn("gfx802", Gfx8, EF_AMDGPU_MACH_AMDGCN_GFX802, 90, Gfx8Features | featureBits(SgprInitBug)),
    gcn("gfx803", Gfx8, EF_AMDGPU_MACH_AMDGCN_GFX803, 102, Gfx8Features),
    gcn("gfx900", Gfx9, EF_AMDGPU_MACH_AMDGCN_GFX900, 102, FromGfx9 | featureBits(Xnack)),
    cdna("gfx90a", Gfx90a, EF_AMDGPU_MACH_AMDGCN_GFX90A, CdnaFeatures),
    cdna("gfx942", Gfx942, EF_AMDGPU_MACH_AMDGCN_GFX942,
         CdnaFeatures | featureBits(ScratchInstructions)),
    rdna("gfx1030", Gfx10, EF_AMDGPU_MACH_AMDGCN_GFX1030, 1024, FromGfx10),
    rdna("gfx1031", Gfx10, EF_AMDGPU_MACH_AMDGCN_GFX1031, 1024, FromGfx10),
    rdna("gfx1032", Gfx10, EF_AMDGPU_MACH_AMDGCN_GFX1032, 1024, FromGfx10),
    rdna("gfx1033", Gfx10, EF_AMDGPU_MACH_AMDGCN_GFX1033, 1024, FromGfx10),
    rdna("gfx1034", Gfx10, EF_AMDGPU_MACH_AMDGCN_GFX1034, 1024, FromGfx10),
    rdna("gfx1035", Gfx10, EF_AMDGPU_MACH_AMDGCN_GFX1035, 1024, FromGfx10),
    rdna("gfx1036", Gfx10, EF_AMDGPU_MACH_AMDGCN_GFX1036, 1024, FromGfx10),
    rdna("gfx1100", Gfx11, EF_AMDGPU_MACH_AMDGCN_GFX1100, 1536,
         Rdna3Features | featureBits(UserSgprInitBug)),
    rdna("gfx1101", Gfx11, EF_AMDGPU_MACH_AMDGCN_GFX1101, 1536, Rdna3Features),
    rdna("gfx1102", Gfx11, EF_AMDGPU_MACH_AMDGCN_GFX1102, 1024,
         Rdna3Features | featureBits(UserSgprInitBug)),
    rdna("gfx1103", Gfx11, EF_AMDGPU_MACH_AMDGCN_GFX1103, 1024, Rdna3Features),
    rdna("gfx1150", Gfx11, EF_AMDGPU_MACH_AMDGCN_GFX1150, 1024, Rdna35Features),
    rdna("gfx1151", Gfx11, EF_AMDGPU_MACH_AMDGCN_GFX1151, 1536, Rdna35Features),
    rdna("gfx1200", Gfx12, EF_AMDGPU_MACH_AMDGCN_GFX1200, 1536, Rdna4Features),
    rdna("gfx1201", Gfx12, EF_AMDGPU_MACH_AMDGCN_GFX1201, 1536, Rdna4Features),
    // It has a back end of its own, in which a vector register has four words. Its own rules
    // make up for the instructions that the last four features stand for.
    {.name = "cypress",
     .elfMachine = EF_AMDGPU_MACH_R600_CYPRESS,
     .waveSize = 64,
     .vectorRegisters = 124,
     .vectorRegisterFile = 248,
     .vectorRegisterGranule = 1,
     .maxWavesPerSimd = 24,
     .features = FromGfx6 | featureBits(SixteenBit, DoubleRounding, SignedSaturation, WideSine)},
};

constexpr std::pair<StringRef, StringRef> Aliases[] = {
    {"tahiti", "gfx600"}, {"iceland", "gfx802"},   {"tonga", "gfx802"},
    {"fiji", "gfx803"},   {"polaris10", "gfx803"}, {"polaris11", "gfx803"}};

struct Switch {
  StringRef name;
  uint64_t features;
};

/// These can be turned off, and on again if the GPU has them.
constexpr Switch Switches[] = {
    {"bcnt", featureBits(CountBits)},
    {"ffbh", featureBits(FindHighBit)},
    {"ffbl", featureBits(FindLowBit)},
    {"flat-for-global", featureBits(FlatForGlobal)},
    {"unaligned-access-mode", featureBits(UnalignedAccess, UnalignedLds)}};

/// These steer llc's own passes, and what lathe emits is valid with either setting.
constexpr StringRef TuningOfLlc[] = {"DumpCode",       "dumpcode",
                                     "enable-ds128",   "fast-fmaf",
                                     "load-store-opt", "max-private-element-size-4",
                                     "promote-alloca", "si-scheduler"};

void setFeatures(Target &target, uint64_t features, bool enable) {
  target.features = enable ? target.features | features : target.features & ~features;
}

/// A register of wave64 takes the room of two.
llvm::Error setWaveSize(Target &target, const Target &row, unsigned size) {
  if (size < row.waveSize)
    return llvm::createStringError(row.name + " has no wave32");
  target.waveSize = size;
  target.vectorRegisterFile = row.vectorRegisterFile * row.waveSize / size;
  target.vectorRegisterGranule = row.vectorRegisterGranule * row.waveSize / size;
  return llvm::Error::success();
}

llvm::Error applyAttribute(Target &target, const Target &row, StringRef name, bool enable) {
  if (name == "wavefrontsize32" || name == "wavefrontsize64")
    return setWaveSize(target, row, enable == (name == "wavefrontsize32") ? 32 : 64);
  const Switch *known =
      llvm::find_if(Switches, [&](const Switch &each) { return each.name == name; });
  if (known != std::end(Switches)) {
    setFeatures(target, known->features & row.features, enable);
  } else if (name == "cumode") {
    setFeatures(target, featureBits(CuMode), enable);
  } else if (name == "xnack" && row.has(Xnack)) {
    setFeatures(target, featureBits(Xnack), enable);
    target.xnack = enable ? Setting::On : Setting::Off;
  } else if (name == "sramecc" && row.has(SramEcc)) {
    setFeatures(target, featureBits(SramEcc), enable);
    target.sramEcc = enable ? Setting::On : Setting::Off;
  } else if (!llvm::is_contained(TuningOfLlc, name) &&
             (enable || (name != "xnack" && name != "sramecc"))) {
    auto names = llvm::map_range(Switches, [](const Switch &each) { return each.name; });
    return llvm::createStringError(
        "unknown feature '" + llvm::Twine(enable ? '+' : '-') + name + "' for " + row.name +
        " (known: cumode, wavefrontsize32, wavefrontsize64, " +
        (row.has(SramEcc) ? "sramecc, " : "") + (row.has(Xnack) ? "xnack, " : "") +
        llvm::join(names, ", ") + ")");
  }
  return llvm::Error::success();
}

llvm::Expected<const Target &> findRow(StringRef cpu) {
  for (const auto &[alias, name] : Aliases)
    if (cpu == alias)
      cpu = name;
  for (const Target &row : Targets)
    if (row.name == cpu)
      return row;
  auto names = llvm::map_range(Targets, [](const Target &each) { return each.name; });
  return llvm::createStringError("unknown GPU '" + cpu + "' (known: " + llvm::join(names, ", ") +
                                 ")");
}

} // namespace

std::string Target::id() const {
  std::string id = name.str();
  for (const auto &[part, setting] : {std::pair(":sramecc", sramEcc), std::pair(":xnack", xnack)})
    if (setting >= Setting::Off)
      id += part + std::string(setting == Setting::On ? "+" : "-");
  return id;
}

llvm::Expected<Target> findTarget(StringRef cpu, StringRef attributes) {
  const auto [name, settings] = cpu.split(':');
  llvm::Expected<const Target &> row = findRow(name);
  if (!row)
    return row.takeError();
  Target target = *row;
  for (StringRef attribute : llvm::split(attributes, ',')) {
    const bool enable = !attribute.consume_front("-");
    if (enable)
      attribute.consume_front("+");
    if (!attribute.empty())
      if (llvm::Error error = applyAttribute(target, *row, attribute, enable))
        return error;
  }
  if (settings.empty())
    return target;
  constexpr StringRef Known[] = {"sramecc+", "sramecc-", "xnack+", "xnack-"};
  for (const StringRef setting : llvm::split(settings, ':')) {
    if (!llvm::is_contained(Known, setting))
      return llvm::createStringError(
          "unknown setting '" + setting + "' (known: " +
          llvm::join(llvm::ArrayRef(Known).drop_front(row->has(SramEcc) ? 0 : 2), ", ") + ")");
    if (llvm::Error error =
            applyAttribute(target, *row, setting.drop_back(), setting.back() == '+'))
      return error;
  }
  return target;
}

llvm::Expected<Target> findTargetByElfMachine(unsigned machine) {
  for (const Target &target : Targets)
    if (target.elfMachine == machine)
      return target;
  return llvm::createStringError("unknown GPU 0x" + llvm::utohexstr(machine, true) +
                                 " in the ELF header");
}

llvm::Expected<Target> findTargetByElfFlags(unsigned flags) {
  llvm::Expected<Target> row = findTargetByElfMachine(flags & EF_AMDGPU_MACH);
  if (!row)
    return row;
  std::string attributes;
  for (const auto &[name, shift] : {std::pair("xnack,", 8), std::pair("sramecc,", 10)})
    if (const auto setting = static_cast<Setting>(flags >> shift & 3); setting >= Setting::Off)
      attributes += (setting == Setting::On ? "+" : "-") + std::string(name);
  return findTarget(row->name, attributes);
}

llvm::ArrayRef<Target> allTargets() {
  return Targets;
}

llvm::SmallVector<StringRef> aliasesOf(const Target &target) {
  llvm::SmallVector<StringRef> names;
  for (const auto &[alias, name] : Aliases)
    if (name == target.name)
      names.push_back(alias);
  return names;
}

} // namespace lathe::isa
