// A line on standard error that counts the files of a batch. It appears only on a terminal, and
// only once the batch has lasted long enough to notice.
#pragma once

#include <chrono>
#include <mutex>

namespace lathe::cli {

class Progress {
public:
  explicit Progress(size_t total) : total(total) {}
  /// Erases the line.
  ~Progress();

  /// Any thread may call it.
  void finishOne();

private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds Interval{200};

  std::mutex mutex;
  size_t total;
  size_t finished = 0;
  bool isShown = false;
  Clock::time_point nextUpdate = Clock::now() + Interval;
};

} // namespace lathe::cli
