// Writes two versions of a function as LLVM text that `lathe verify` takes.
#pragma once

#include "ir/module.h"

namespace lathe::llvm_io {

/// A module with `before` as @src and `after` as @tgt, and with all that they use. Both have the
/// signature of `definition`. What lathe does not model becomes a call of an unknown function.
std::string writePair(const ir::Module &module, const ir::Definition &definition,
                      const ir::Function &before, const ir::Function &after, bool isForAmdGpu);

} // namespace lathe::llvm_io
