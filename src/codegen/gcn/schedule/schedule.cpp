#include "codegen/gcn/schedule/schedule.h"

#include <llvm/ADT/Sequence.h>

#include <numeric>

namespace lathe::codegen::gcn {
namespace {

/// Registers that scheduling leaves alone, because tuples do not pack perfectly.
constexpr int ScalarSlack = 24;
constexpr int VectorSlack = 8;

template <typename Nodes> Pressure peakOf(Region &region, const Nodes &order) {
  Pressure live = region.restart();
  Pressure peak = live;
  for (const uint32_t node : order) {
    const Pressure change = region.run(node);
    for (const unsigned bank : {0, 1}) {
      live[bank] += change[bank];
      peak[bank] = std::max(peak[bank], live[bank]);
    }
  }
  return peak;
}

/// The registers beyond `free`. A scalar one that is spilled costs less than a vector one.
int excess(Pressure peak, Pressure free) {
  return std::max(peak[0] - free[0], 0) + 4 * std::max(peak[1] - free[1], 0);
}

void apply(const Order &order, const Region &region, Block &block) {
  std::vector<Instruction> ordered;
  ordered.reserve(order.size());
  for (const uint32_t node : order)
    ordered.push_back(region[node]);
  llvm::copy(ordered, block.instructions.begin() + region.prefix());
}

} // namespace

Dependents::Dependents(const Region &region) : firstEdge(region.size() + 2) {
  for (uint32_t node = 0; node < region.size(); ++node)
    for (const Region::Dependence &dependence : region.dependences(node))
      ++firstEdge[dependence.node + 2];
  std::partial_sum(firstEdge.begin(), firstEdge.end(), firstEdge.begin());
  edges.resize(firstEdge.back());
  for (uint32_t node = 0; node < region.size(); ++node)
    for (const Region::Dependence &dependence : region.dependences(node))
      edges[firstEdge[dependence.node + 1]++] = {node, dependence.isData};
}

unsigned schedule(Function &code, const Liveness &liveness, const isa::Target &target,
                  RegisterLimits limits) {
  const auto budgetFor = [&](int vectors) {
    const unsigned budget = std::min(limits.vector, vectorBudget(target, vectors));
    return Pressure{static_cast<int>(limits.scalar) - ScalarSlack,
                    static_cast<int>(budget) - VectorSlack};
  };
  const Pressure free = budgetFor(1);
  Region region(code, liveness);
  int vectorPeak = 0;
  for (uint32_t block = 0; block < code.blocks.size(); ++block) {
    region.select(block);
    Pressure peak = peakOf(region, llvm::seq(region.size()));
    if (excess(peak, free) > 0) {
      region.findDependences();
      const Order order = orderForFewRegisters(region);
      if (const Pressure lower = peakOf(region, order); excess(lower, free) < excess(peak, free)) {
        apply(order, region, code.blocks[block]);
        peak = lower;
      }
    }
    vectorPeak = std::max(vectorPeak, peak[1]);
  }

  constexpr uint32_t LeastToOrder = 4;
  for (uint32_t block = 0; block < code.blocks.size(); ++block) {
    region.select(block);
    if (region.size() < LeastToOrder)
      continue;
    region.findDependences();
    apply(orderForLatency(region, budgetFor(vectorPeak)), region, code.blocks[block]);
  }
  return vectorPeak;
}

} // namespace lathe::codegen::gcn
