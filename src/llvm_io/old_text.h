// LLVM upgrades old bitcode as it reads it, but not all of old text.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace lathe::llvm_io {

/// Rewrites what LLVM 14 to 20 print and LLVM 22 no longer parses. Each line keeps its number.
/// The nesting of brackets in `text` decides how deep this recurses.
std::string upgradeOldText(llvm::StringRef text);

} // namespace lathe::llvm_io
