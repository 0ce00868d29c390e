#include "child.h"

#include <csignal>
#include <cstring>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lathe::random {

void Progress::restartClock() {
  // It counts CPU time, so a busy machine does not matter.
  constexpr itimerval Limit{.it_value = {.tv_sec = 60}};
  setitimer(ITIMER_VIRTUAL, &Limit, nullptr);
}

void Progress::say(const std::string &text) {
  message = {};
  text.copy(message.data(), message.size() - 1);
}

Progress runInChild(llvm::function_ref<void(Progress &)> work) {
  Progress progress;
  void *memory =
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    progress.say(std::strerror(errno));
    return progress;
  }
  auto *shared = new (memory) Progress;
  const pid_t child = fork();
  if (child == 0) {
    Progress::restartClock();
    work(*shared);
    _exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    shared->say(std::strerror(errno));
  progress = *shared;
  munmap(memory, sizeof(Progress));
  if (WIFSIGNALED(status))
    progress.say(strsignal(WTERMSIG(status)) + (' ' + std::string(progress.message.data())));
  return progress;
}

} // namespace lathe::random
