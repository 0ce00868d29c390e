// The 64 bytes from which the command processor starts a kernel (AMDGPUUsage, "Kernel Descriptor").
#pragma once

#include "object/object.h"

namespace lathe::object {

/// One list of settings gives both the bytes and the assembler directives.
struct KernelDescriptor {
  static constexpr unsigned Bytes = 64;
  /// Where the distance from the descriptor to the code is.
  static constexpr unsigned EntryOffsetField = 16;

  struct Setting {
    /// The directive without `.amdhsa_`, or null if the assembler derives the field.
    const char *directive;
    /// The field's first bit, or None if only the assembler needs the setting.
    uint32_t bit;
    uint32_t value;
  };
  llvm::SmallVector<Setting, 32> settings;

  /// Sets the fields in zeroed memory, but for the distance to the code.
  void encode(char *bytes) const;
};

KernelDescriptor describeKernel(const Program &program, const codegen::CompiledKernel &kernel,
                                uint64_t codeBytes);

} // namespace lathe::object
