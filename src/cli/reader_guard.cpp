// Catches signals, fatal errors and failed allocations. Handlers belong to the process, so this is
// the program's job and not the library's.
#include "cli/reader_guard.h"

#include <llvm/Support/ErrorHandling.h>

#include <csignal>
#include <cstdio>
#include <new>
#include <unistd.h>

namespace lathe::cli {
namespace {

constexpr int Signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP};

char messageStart[4096];
/// The handler must also run when the stack has overflowed.
char handlerStack[1 << 16];

[[noreturn]] void giveUp(llvm::StringRef cause) {
  for (const llvm::StringRef part : {llvm::StringRef(messageStart), cause, llvm::StringRef("\n")})
    if (write(STDERR_FILENO, part.data(), part.size()) < 0)
      break;
  _exit(1);
}

void handleSignals(void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : Signals)
    sigaction(signal, &action, nullptr);
}

} // namespace

ReaderGuard::ReaderGuard(llvm::StringRef files) {
  std::snprintf(messageStart, sizeof messageStart,
                "lathe: error: %s: damaged input: ", files.str().c_str());
  const stack_t stack{.ss_sp = handlerStack, .ss_size = sizeof handlerStack};
  sigaltstack(&stack, nullptr);
  handleSignals([](int) { giveUp("reading it crashed"); });
  const auto onFatalError = [](void *, const char *reason, bool) { giveUp(reason); };
  llvm::install_fatal_error_handler(onFatalError);
  llvm::install_bad_alloc_error_handler(onFatalError);
  std::set_new_handler([] { giveUp("reading it ran out of memory"); });
}

ReaderGuard::~ReaderGuard() {
  handleSignals(SIG_DFL);
  llvm::remove_fatal_error_handler();
  llvm::remove_bad_alloc_error_handler();
  std::set_new_handler(nullptr);
}

} // namespace lathe::cli
