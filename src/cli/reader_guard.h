// Turns a crash of LLVM's reader on damaged bitcode into a message and an exit status.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <csignal>

namespace lathe::cli {

/// From here on, a failed allocation or a fatal error in LLVM ends the program with a message.
void installFailureHandlers(int status);

/// Guards its thread while it lives. A thread may have only one at a time.
class ReaderGuard {
public:
  /// `files` names what is being read.
  explicit ReaderGuard(llvm::StringRef files);
  ~ReaderGuard();
  ReaderGuard(const ReaderGuard &) = delete;
  ReaderGuard &operator=(const ReaderGuard &) = delete;

private:
  std::string messageStart;
  /// A sanitizer, for one, has its own, and frees it when the thread ends.
  stack_t previousHandlerStack{};
};

} // namespace lathe::cli
