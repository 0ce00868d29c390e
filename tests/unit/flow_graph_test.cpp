// Dominators and loops of seeded random graphs, against their definitions.
#include "analysis/loops.h"

#include <gtest/gtest.h>

#include <random>

namespace lathe::analysis {
namespace {

using namespace ir;

Function randomGraph(std::mt19937 &random) {
  Function function;
  const unsigned count = 2 + random() % 11;
  for (unsigned block = 0; block < count; ++block)
    function.addBlock();
  for (BlockId block = 0; block < count; ++block)
    for (unsigned edges = 1 + random() % 2; edges != 0; --edges)
      function.addEdge(block, 1 + (random() % 2 == 0 ? block : random()) % (count - 1));
  return function;
}

/// Whether a path leads from `from` to `to` without touching `avoided`.
bool reaches(const Function &function, BlockId from, BlockId to, BlockId avoided) {
  std::vector<bool> isSeen(function.blockCount());
  for (llvm::SmallVector<BlockId> pending{from}; !pending.empty();) {
    const BlockId block = pending.pop_back_val();
    if (block == avoided || isSeen[block])
      continue;
    isSeen[block] = true;
    for (const Edge edge : function.block(block).successors)
      pending.push_back(edge.block);
  }
  return isSeen[to];
}

TEST(FlowGraph, ADominatorIsOnEveryPath) {
  std::mt19937 random(1);
  for (unsigned round = 0; round < 500; ++round) {
    const Function function = randomGraph(random);
    const DominatorTree tree(function);
    for (BlockId above = 0; above < function.blockCount(); ++above)
      for (BlockId below = 0; below < function.blockCount(); ++below)
        ASSERT_EQ(tree.dominates(above, below),
                  reaches(function, Function::Entry, below, None) &&
                      !reaches(function, Function::Entry, below, above))
            << "round " << round;
  }
}

TEST(FlowGraph, ALoopIsWhatReachesItsBackEdges) {
  std::mt19937 random(2);
  for (unsigned round = 0; round < 500; ++round) {
    const Function function = randomGraph(random);
    const DominatorTree tree(function);
    const LoopForest loops(function, tree);
    for (LoopId loop = 0; loop < loops.loops().size(); ++loop) {
      const BlockId header = loops[loop].header;
      for (const BlockId block : tree.reversePostOrder()) {
        const auto goesRound = [&](Edge edge) {
          return tree.dominates(header, edge.block) && reaches(function, block, edge.block, header);
        };
        ASSERT_EQ(loops.contains(loop, block),
                  block == header || llvm::any_of(function.block(header).predecessors, goesRound))
            << "round " << round;
      }
    }
  }
}

} // namespace
} // namespace lathe::analysis
