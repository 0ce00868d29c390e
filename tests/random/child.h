// Work in a child process, where a crash or a hang is a failure like any other.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>
#include <cstdint>
#include <string>

namespace lathe::random {

/// How far the child has come. Its parent sees this however the child ends.
struct Progress {
  /// How many steps are done.
  uint64_t steps = 0;
  std::array<char, 1024> message{};

  /// The child is ended if it takes too long from here.
  static void restartClock();
  void say(const std::string &text);
};

/// If a signal ends the child, its name comes before the last message.
Progress runInChild(llvm::function_ref<void(Progress &)> work);

} // namespace lathe::random
