// Runs a kernel's IR in the interpreter and its code in the emulator, and compares the output.
#pragma once

#include "gpu.h"
#include "kernel.h"

#include <llvm/ADT/ArrayRef.h>

#include <optional>

namespace lathe::random {

/// One way to compile a kernel.
struct Build {
  unsigned level = 2;
  /// 0 leaves the GPU's limit.
  unsigned scalarRegisters = 0;
  unsigned vectorRegisters = 0;
  bool verifies = false;
  /// `lathe opt -O2` rewrites the IR first.
  bool startsWithOpt = false;
};

struct Failure {
  /// The position of the build that failed.
  size_t build;
  std::string message;
};

/// Runs in this process.
bool passes(const Kernel &kernel, const Gpu &gpu, llvm::ArrayRef<Build> builds);

/// Runs in a child process, so a crash or a hang is a failure like any other.
std::optional<Failure> tryKernel(const Kernel &kernel, const Gpu &gpu,
                                 llvm::ArrayRef<Build> builds);

/// The module as a lit test that runs the same comparison with `lathe run --check`.
std::string asTest(const Kernel &kernel, const Gpu &gpu, const Build &build);

} // namespace lathe::random
