// Prints the seconds that `lathe opt -passes=instcombine` spends on each given file, all in this
// process. Importing and writing back count; reading, verifying and printing the files do not.
#include "driver/optimize.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

int main(int count, const char **words) {
  std::chrono::duration<double> total{};
  lathe::driver::OptimizeOptions options{.pipelines = {"instcombine"}};
  options.passes.recordTime = [&](llvm::StringRef stage, std::chrono::nanoseconds time) {
    if (stage != "read" && stage != "verify" && stage != "write")
      total += time;
  };
  for (const char *path : llvm::ArrayRef(words, count).drop_front()) {
    const auto file = llvm::MemoryBuffer::getFile(path);
    llvm::Error error = file ? lathe::driver::optimize(**file, options).takeError()
                             : llvm::createFileError(path, file.getError());
    if (error) {
      llvm::errs() << llvm::toString(std::move(error)) << '\n';
      return 1;
    }
    llvm::outs() << std::exchange(total, {}).count() << '\n';
  }
  return 0;
}
