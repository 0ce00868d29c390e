// Catches signals, fatal errors and failed allocations. Handlers belong to the process, so this is
// the program's job and not the library's.
#include "cli/reader_guard.h"

#include <llvm/Support/ErrorHandling.h>

#include <csignal>
#include <new>
#include <unistd.h>

namespace lathe::cli {
namespace {

/// Set while the thread is guarded.
thread_local const std::string *guardedMessage = nullptr;
int errorStatus = 1;
/// The handler must also run when the stack has overflowed.
thread_local char handlerStack[1 << 15];

[[noreturn]] void giveUp(llvm::StringRef cause) {
  const llvm::StringRef start =
      guardedMessage != nullptr ? llvm::StringRef(*guardedMessage) : "lathe: error: ";
  for (const llvm::StringRef part : {start, cause, llvm::StringRef("\n")})
    if (write(STDERR_FILENO, part.data(), part.size()) < 0)
      break;
  _exit(errorStatus);
}

void onSignal(int number) {
  if (guardedMessage != nullptr)
    giveUp("reading it crashed");
  // A fault of lathe's own is not the input's.
  std::signal(number, SIG_DFL);
  std::raise(number);
}

} // namespace

void installFailureHandlers(int status) {
  errorStatus = status;
  struct sigaction action = {};
  action.sa_handler = onSignal;
  action.sa_flags = SA_ONSTACK;
  for (const int number : {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP})
    sigaction(number, &action, nullptr);
  // A write past the size that files may have then fails as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) { giveUp(reason); });
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { giveUp("out of memory"); });
  std::set_new_handler([] { giveUp("out of memory"); });
}

ReaderGuard::ReaderGuard(llvm::StringRef files)
    : messageStart("lathe: error: " + files.str() + ": damaged input: ") {
  const stack_t stack{.ss_sp = handlerStack, .ss_size = sizeof handlerStack};
  sigaltstack(&stack, &previousHandlerStack);
  guardedMessage = &messageStart;
}

ReaderGuard::~ReaderGuard() {
  guardedMessage = nullptr;
  sigaltstack(&previousHandlerStack, nullptr);
}

} // namespace lathe::cli
