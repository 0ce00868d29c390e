// The rewriting of old IR text, which must keep the number of each line.
#include "llvm_io/old_text.h"

#include <llvm/ADT/StringExtras.h>

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const llvm::StringRef text = llvm::toStringRef(llvm::ArrayRef(data, size));
  if (llvm::count(lathe::llvm_io::upgradeOldText(text), '\n') != llvm::count(text, '\n'))
    std::abort();
  return 0;
}
