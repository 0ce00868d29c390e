// Looks for values that make a formula true by trying them: edge cases and random bits.
#pragma once

#include "proof/logic/evaluation.h"

#include <random>

namespace lathe::proof {

/// Each trial changes some values of the last one that met the premise, so that a premise which
/// random values seldom meet still gets many trials. The trials are the same on every run.
class Sampler {
public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): runs must repeat
  explicit Sampler(const Graph &graph) : graph(graph) {}

  void startFrom(Assignment assignment);
  std::optional<Assignment> find(const Truth &goal, const Truth &premise, unsigned trials);
  bool hasMetPremise() const { return metPremise; }

private:
  unsigned below(unsigned limit) { return random() % limit; }
  llvm::APInt randomBits(unsigned width);
  llvm::APInt integer(unsigned width);
  /// Small enough for an index or a count. A byte of memory is 0, since it may be a high one.
  llvm::APInt plain(const Symbol &symbol);
  llvm::APInt floatBits(Format format);
  llvm::APInt draw(const Symbol &symbol, const Assignment &others);

  const Graph &graph;
  std::mt19937_64 random;
  Assignment current;
  bool metPremise = false;
};

/// Moves each value toward its usual one while `goal` stays true.
Assignment shrink(const Graph &graph, const Truth &goal, Assignment assignment);

} // namespace lathe::proof
