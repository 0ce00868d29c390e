// Writes an image as an ELF file (AMDGPUUsage, "ELF Code Object").
#pragma once

#include "object/image.h"

namespace lathe::object {

std::string writeRelocatable(const Program &program, const Image &image);

/// Does a linker's work too. Fails if a variable is not defined.
llvm::Expected<std::string> writeCodeObject(const Program &program, const Image &image);

} // namespace lathe::object
