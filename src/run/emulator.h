// Runs machine code as a GPU would, and stops at what a GPU might get wrong: an access out of
// bounds, a register used before its wait, a hardware hazard. docs/emulator.md has the details.
#pragma once

#include "run/code_object.h"

namespace lathe::run {

/// `object` was loaded into `memory`, which also holds the launch's buffers. An error names the
/// instruction, the wave and the cause.
llvm::Expected<Statistics> emulate(const CodeObject &object, llvm::StringRef kernel,
                                   const Launch &launch, Memory &memory);

} // namespace lathe::run
