// Writes an llvm::Module as bitcode.
#pragma once

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace lathe::llvm_io {

std::string writeBitcode(const llvm::Module &module);

} // namespace lathe::llvm_io
