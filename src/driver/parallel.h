// Runs independent jobs on several threads.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>

namespace lathe::driver {

/// Calls `job` once for each index below `count`, and returns when all calls have. The calling
/// thread is one of the `threads`; 0 means one for each core.
void forEachInParallel(size_t count, unsigned threads, llvm::function_ref<void(size_t)> job);

} // namespace lathe::driver
