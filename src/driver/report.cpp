// Collects each kernel's figures, and derives its occupancy.
#include "driver/report.h"

#include "object/image.h"

namespace lathe::driver {
namespace {

/// A compute unit has two SIMDs and Target::ldsBytes of LDS. A work-group processor is two of them.
constexpr unsigned SimdsInComputeUnit = 2;

uint32_t occupancy(const codegen::CompiledKernel &kernel, uint32_t groupSize,
                   const isa::Target &target) {
  const uint32_t registers =
      llvm::alignTo(std::max(kernel.vectorRegisters, 1U), target.vectorRegisterGranule);
  const uint32_t waves = std::min(target.maxWavesPerSimd, target.vectorRegisterFile / registers);
  if (kernel.ldsBytes == 0)
    return waves;
  const uint32_t units = target.has(isa::Feature::CuMode) ? 1 : 2;
  const uint32_t groups = units * target.ldsBytes / kernel.ldsBytes;
  const uint32_t wavesInGroup = llvm::divideCeil(groupSize, target.waveSize);
  return std::min(waves, llvm::divideCeil(groups * wavesInGroup, units * SimdsInComputeUnit));
}

} // namespace

std::vector<KernelReport> reportKernels(const object::Program &program,
                                        const object::Image &image) {
  std::vector<KernelReport> reports;
  reports.reserve(program.kernels.size());
  for (const auto [index, kernel] : llvm::enumerate(program.kernels)) {
    const object::Symbol &symbol = image.kernelSymbol(index);
    reports.push_back({
        .name = symbol.name,
        .vectorRegisters = kernel.vectorRegisters,
        .scalarRegisters = kernel.scalarRegisters + (kernel.usesVcc ? 2 : 0),
        .occupancy = occupancy(kernel, program.definition(kernel).maxFlatGroupSize, program.target),
        .vectorSpills = kernel.vectorSpills,
        .scalarSpills = kernel.scalarSpills,
        .ldsBytes = kernel.ldsBytes,
        .scratchBytes = kernel.scratchBytes,
        .instructions = static_cast<uint32_t>(kernel.instructions.size() - kernel.pairs.size()),
        .codeBytes = static_cast<uint32_t>(symbol.size),
    });
  }
  return reports;
}

} // namespace lathe::driver
