// What `lathe run` gives a kernel: the launch, and the device memory with the buffers in it.
#pragma once

#include "cli/element_type.h"
#include "cli/options.h"
#include "run/shader.h"

namespace lathe::cli {

struct Buffer {
  /// "arg" and the argument's position.
  std::string name;
  size_t position;
  const ElementType *type;
  std::vector<uint64_t> shape;
  uint64_t address;
};

struct Workload {
  run::Launch launch;
  run::ShaderInputs shader;
  std::vector<Buffer> buffers;
  run::Memory memory;
};

llvm::Expected<Workload> parseWorkload(const llvm::opt::ArgList &flags);

/// Writes each buffer as argN.npy to the folder that the flag names.
llvm::Error saveBuffers(const Workload &workload, const llvm::opt::Arg &folder);

} // namespace lathe::cli
