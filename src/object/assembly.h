// Writes a program in the syntax of llvm-mc.
#pragma once

#include "object/image.h"

namespace lathe::object {

std::string writeAssembly(const Program &program, const Image &image);

/// For labels and directives.
std::string quotedIfNeeded(llvm::StringRef name);

} // namespace lathe::object
