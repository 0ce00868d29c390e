// What the runtime must know of each kernel (AMDGPUUsage, "Code Object V5 Metadata").
#pragma once

#include "object/image.h"

namespace lathe::object {

/// The whole ELF note, with the metadata as MessagePack.
llvm::SmallVector<char, 0> metadataNote(const Program &program, const Image &image);

/// A YAML document, for the `.amdgpu_metadata` directive.
std::string metadataYaml(const Program &program, const Image &image);

} // namespace lathe::object
