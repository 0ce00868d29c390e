// What a kernel takes of the GPU.
#pragma once

#include "object/object.h"

namespace lathe::driver {

struct KernelReport {
  std::string name;
  uint32_t vectorRegisters = 0;
  /// With VCC, if it is used.
  uint32_t scalarRegisters = 0;
  /// How many waves fit on one SIMD, as far as registers and the kernel's own LDS decide.
  uint32_t occupancy = 0;
  uint32_t vectorSpills = 0;
  uint32_t scalarSpills = 0;
  uint32_t ldsBytes = 0;
  /// For each work-item.
  uint32_t scratchBytes = 0;
  uint32_t instructions = 0;
  uint32_t codeBytes = 0;
};

std::vector<KernelReport> reportKernels(const object::Program &program, const object::Image &image);

} // namespace lathe::driver
