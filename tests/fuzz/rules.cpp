// The parser and type checker of .rules files.
#include "rules/rule.h"

#include <llvm/ADT/StringExtras.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const llvm::StringRef text = llvm::toStringRef(llvm::ArrayRef(data, size));
  llvm::consumeError(lathe::rules::parseRules(text, "fuzzed.rules").takeError());
  return 0;
}
