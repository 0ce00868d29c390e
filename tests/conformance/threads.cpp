// Compiles files through liblathe on one thread and then on eight, and compares the results.
// `make thread-check` runs it on the corpus under ThreadSanitizer.
#include "lathe/lathe.h"

#include <atomic>
#include <fstream>
#include <iostream>
#include <sstream>
#include <thread>
#include <vector>

namespace {

/// The code object, or else the message.
std::string compile(const std::string &ir, const char *jobs) {
  const char *options[] = {"-mcpu=gfx1100", jobs};
  lathe_result *result = lathe_compile(ir.data(), ir.size(), options, 2, nullptr, 0);
  std::string outcome = std::string(result->data, result->size) + result->message;
  lathe_result_free(result);
  return outcome;
}

std::vector<std::string> compileAll(const std::vector<std::string> &modules, unsigned threadCount,
                                    const char *jobs) {
  std::vector<std::string> outcomes(modules.size());
  std::atomic<size_t> next = 0;
  std::vector<std::thread> threads(threadCount);
  for (std::thread &thread : threads)
    thread = std::thread([&] {
      for (size_t index = next++; index < modules.size(); index = next++)
        outcomes[index] = compile(modules[index], jobs);
    });
  for (std::thread &thread : threads)
    thread.join();
  return outcomes;
}

} // namespace

int main(int count, char **words) {
  const std::vector<std::string> paths(words + 1, words + count);
  std::vector<std::string> modules;
  for (const std::string &path : paths) {
    std::ostringstream contents;
    if (!(contents << std::ifstream(path, std::ios::binary).rdbuf())) {
      std::cerr << "cannot read " << path << '\n';
      return 1;
    }
    modules.push_back(contents.str());
  }

  // The threads come first, so that they also race for whatever is set up on first use.
  const std::vector<std::string> together = compileAll(modules, 8, "-j2");
  const std::vector<std::string> alone = compileAll(modules, 1, "-j1");
  size_t failed = 0;
  size_t passed = 0;
  for (size_t index = 0; index < paths.size(); ++index) {
    if (alone[index] != together[index]) {
      std::cout << "FAIL " << paths[index] << " differs\n";
      ++failed;
    } else if (alone[index].starts_with("\177ELF")) {
      ++passed;
    }
  }
  std::cout << "threads: " << passed << " passed, " << failed << " failed, "
            << paths.size() - passed - failed << " skipped\n";
  return failed == 0 && passed != 0 ? 0 : 1;
}
