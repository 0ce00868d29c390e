#include "shrink.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace lathe::random {

std::string kindOf(llvm::StringRef message) {
  // Numbers, names and the like have a digit or an underscore.
  std::string kind;
  for (const llvm::StringRef word : llvm::split(message.split('\n').first, ' '))
    if (word.find_first_of("0123456789_%") == llvm::StringRef::npos)
      kind += (word + " ").str();
  return kind;
}

Kernel shrink(uint64_t seed, Features allowed, const Gpu &gpu, const Build &build,
              llvm::StringRef kind) {
  Omissions omitted;
  Kernel smallest = generateKernel(seed, allowed, omitted);
  const auto omit = [&](llvm::ArrayRef<PartId> parts) {
    Omissions more = omitted;
    more.insert_range(parts);
    Kernel candidate = generateKernel(seed, allowed, more);
    if (candidate.text.size() >= smallest.text.size())
      return false;
    const std::optional<Failure> failure = tryKernel(candidate, gpu, build);
    if (!failure || kindOf(failure->message) != kind)
      return false;
    omitted = std::move(more);
    smallest = std::move(candidate);
    return true;
  };

  // From the end, so that a value's uses go before it, and in ever shorter runs.
  size_t run = smallest.parts.size() / 4 + 1;
  for (bool shrinks = true; shrinks || run > 1; run = (run + 2) / 3) {
    shrinks = false;
    for (size_t end = smallest.parts.size(); end > 0;) {
      const size_t start = end - std::min(end, run);
      shrinks |= omit(llvm::ArrayRef(smallest.parts).slice(start, end - start));
      end = std::min(start, smallest.parts.size());
    }
    shrinks |= run > 1;
  }
  return smallest;
}

} // namespace lathe::random
