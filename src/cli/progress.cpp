#include "cli/progress.h"

#include <llvm/Support/FormatVariadic.h>

namespace lathe::cli {

Progress::~Progress() {
  if (isShown)
    llvm::errs() << "\r\033[K";
}

void Progress::finishOne() {
  const std::lock_guard lock(mutex);
  ++finished;
  if (finished == total || Clock::now() < nextUpdate || !llvm::errs().is_displayed())
    return;
  nextUpdate = Clock::now() + Interval;
  isShown = true;
  llvm::errs() << llvm::formatv("\rcompiled {0} of {1} files", finished, total).str();
}

} // namespace lathe::cli
