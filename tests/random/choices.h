// Seeded random choices, grouped in parts that can be left out without changing the others.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <utility>
#include <vector>

namespace lathe::random {

using PartId = uint64_t;
using Omissions = llvm::DenseSet<PartId>;

class Choices {
public:
  Choices(uint64_t seed, const Omissions &omitted) : state(seed), omitted(omitted) {}

  /// SplitMix64.
  uint64_t bits() {
    uint64_t mixed = state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
  }
  unsigned below(size_t count) { return bits() % count; }
  unsigned between(unsigned first, unsigned last) { return first + below(last - first + 1); }
  bool percent(unsigned chance) { return below(100) < chance; }

  template <typename Item> Item among(std::initializer_list<Item> items) {
    return items.begin()[below(items.size())];
  }
  template <typename Item> Item among(const std::vector<Item> &items) {
    return items[below(items.size())];
  }

  /// True unless the shrinker has taken out what this call stands for.
  bool keeps() { return keeps(bits()); }

  /// Runs `body` on a stream of its own, unless the shrinker has taken it out.
  bool part(llvm::function_ref<void()> body) {
    const PartId id = bits();
    if (!keeps(id))
      return false;
    const uint64_t outer = std::exchange(state, id);
    body();
    state = outer;
    return true;
  }

  /// The parts that were kept, each before those inside it.
  const std::vector<PartId> &parts() const { return kept; }

private:
  bool keeps(PartId id) {
    if (omitted.contains(id))
      return false;
    kept.push_back(id);
    return true;
  }

  uint64_t state;
  const Omissions &omitted;
  std::vector<PartId> kept;
};

} // namespace lathe::random
