// Checks that one function refines another.
#pragma once

#include "proof/prover.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

namespace lathe::proof {

/// As Prover::verifyFunctions.
llvm::Error verifyFiles(llvm::ArrayRef<SourceFile> files, const FunctionOptions &options,
                        llvm::function_ref<void(const FunctionReport &)> report);

} // namespace lathe::proof
