// Writes a function's blocks, branches and phis back. The input's own stay where they can.
#include "analysis/dominators.h"
#include "ir/failure.h"
#include "ir/replacements.h"
#include "llvm_io/exporter.h"

namespace lathe::llvm_io {
namespace {

using namespace ir;

/// In LLVM, all edges from one block give a phi the same value.
void separateParallelEdges(Function &function) {
  llvm::SmallDenseMap<BlockId, unsigned, 8> firstEdgeTo;
  for (BlockId block = 0, count = function.blockCount(); block < count; ++block) {
    if (function.block(block).successors.size() < 2)
      continue;
    firstEdgeTo.clear();
    for (unsigned successor = 0; successor < function.block(block).successors.size(); ++successor) {
      const Edge edge = function.block(block).successors[successor];
      const unsigned first = firstEdgeTo.try_emplace(edge.block, edge.index).first->second;
      const auto differs = [&](ValueId phi) {
        return function.operand(phi, first) != function.operand(phi, edge.index);
      };
      if (first != edge.index && llvm::any_of(function.phis(edge.block), differs))
        function.splitEdge(block, successor);
    }
  }
}

class Writer {
public:
  Writer(const Correspondence &kept, const KeptFunction &original, const Function &function)
      : kept(kept), original(original), function(function), target(*original.function),
        exporter(kept, function, target) {}

  llvm::Error run() {
    const std::vector<BlockId> order = analysis::reversePostOrder(function);
    chooseBlocks(order);
    retireInstructions();
    for (const BlockId block : order) {
      exporter.moveTo(blocks[block]);
      for (const ValueId id : function.instructions(block)) {
        if (id == function.terminator(block))
          writeTerminator(block);
        else if (!exporter.emit(id))
          return failure::make(failure::Internal, "LLVM has no operation '" +
                                                      llvm::Twine(nameOf(function.op(id))) + "'");
      }
    }
    for (const BlockId block : order)
      for (const ValueId phi : function.phis(block))
        fillPhi(phi);
    redirectDebugRecords();
    exporter.finish();
    for (llvm::BasicBlock *block : unusedBlocks) {
      if (llvm::DbgMarker *records = block->getTrailingDbgRecords())
        records->eraseFromParent();
      block->deleteTrailingDbgRecords();
      block->eraseFromParent();
    }
    return llvm::Error::success();
  }

private:
  void chooseBlocks(llvm::ArrayRef<BlockId> order) {
    blocks.resize(function.blockCount());
    // The imported blocks are in the function's order.
    BlockId next = 0;
    for (llvm::BasicBlock &block : target) {
      const bool isImported = next < original.blocks.size() && original.blocks[next] == &block;
      if (isImported && !function.block(next).erased)
        blocks[next] = &block;
      else
        unusedBlocks.push_back(&block);
      while (!isImported && !block.empty())
        exporter.retire(&block.front());
      next += isImported ? 1 : 0;
    }
    for (const auto [before, block] : llvm::zip(order, order.drop_front()))
      if (blocks[block] == nullptr)
        blocks[block] = llvm::BasicBlock::Create(target.getContext(), "", &target,
                                                 blocks[before]->getNextNode());
  }

  bool isRestored(ValueId id, const llvm::Instruction &instruction) const {
    if (id == None || !function.isInstruction(id))
      return false;
    return !instruction.isTerminator() ||
           instruction.getNumSuccessors() == function.block(function[id].block).successors.size();
  }

  void retireInstructions() {
    for (uint32_t origin = original.firstOrigin; origin < original.endOrigin; ++origin)
      if (!isRestored(kept.counterparts[origin], *kept.origins[origin]))
        exporter.retire(const_cast<llvm::Instruction *>(kept.origins[origin]));
  }

  void redirectDebugRecords() {
    for (uint32_t origin = original.firstOrigin; origin < original.endOrigin; ++origin) {
      auto *instruction = const_cast<llvm::Instruction *>(kept.origins[origin]);
      if (!instruction->isUsedByMetadata())
        continue;
      const ValueId current = currentValue(function, kept.counterparts[origin]);
      llvm::Value *value = current != None ? exporter.valueOf(current) : instruction;
      if (value != instruction && value->getType() == instruction->getType())
        llvm::ValueAsMetadata::handleRAUW(instruction, value);
    }
  }

  llvm::Instruction *makeTerminator(ValueId id, llvm::ArrayRef<llvm::BasicBlock *> targets) {
    llvm::Value *operand =
        function.operandCount(id) != 0 ? exporter.valueOf(function.operand(id, 0)) : nullptr;
    switch (function.op(id)) {
    case Op::Br:
      return llvm::BranchInst::Create(targets[0]);
    case Op::CondBr:
      return llvm::BranchInst::Create(targets[0], targets[1], operand);
    case Op::Ret:
      return llvm::ReturnInst::Create(target.getContext(), operand);
    case Op::Switch: {
      llvm::SwitchInst *choice = llvm::SwitchInst::Create(operand, targets[0], targets.size() - 1);
      for (unsigned index = 1; index < targets.size(); ++index)
        choice->addCase(
            llvm::cast<llvm::ConstantInt>(exporter.valueOf(function.operand(id, index))),
            targets[index]);
      return choice;
    }
    default:
      return new llvm::UnreachableInst(target.getContext());
    }
  }

  void writeTerminator(BlockId block) {
    const ValueId id = function.terminator(block);
    llvm::SmallVector<llvm::BasicBlock *, 4> targets;
    for (const Edge edge : function.block(block).successors)
      targets.push_back(blocks[edge.block]);
    llvm::Instruction *terminator = exporter.originalOf(id);
    if (terminator == nullptr || terminator->getParent() == nullptr) {
      terminator = makeTerminator(id, targets);
      if (const llvm::Instruction *origin = exporter.originOf(id))
        terminator->copyMetadata(*origin, {llvm::LLVMContext::MD_dbg, llvm::LLVMContext::MD_loop});
    } else {
      for (const auto [index, successor] : llvm::enumerate(targets))
        terminator->setSuccessor(index, successor);
      if (function[id].detail != 0)
        terminator->swapProfMetadata();
      if (function.operandCount(id) != 0)
        terminator->setOperand(0, exporter.valueOf(function.operand(id, 0)));
    }
    exporter.place(terminator);
  }

  /// The input's order of the incoming blocks stays, if they are the same.
  void fillPhi(ValueId id) {
    auto &phi = *llvm::cast<llvm::PHINode>(exporter.valueOf(id));
    const auto &predecessors = function.block(function[id].block).predecessors;
    struct Incoming {
      llvm::Value *value = nullptr;
      int edges = 0;
    };
    llvm::SmallDenseMap<llvm::BasicBlock *, Incoming, 8> incoming;
    for (const auto [index, edge] : llvm::enumerate(predecessors)) {
      Incoming &from = incoming[blocks[edge.block]];
      from = {exporter.valueOf(function.operand(id, index)), from.edges + 1};
    }
    phi.removeIncomingValueIf(
        [&](unsigned index) {
          Incoming &from = incoming[phi.getIncomingBlock(index)];
          if (from.edges == 0)
            return true;
          --from.edges;
          phi.setIncomingValue(index, from.value);
          return false;
        },
        /*DeletePHIIfEmpty=*/false);
    for (const Edge edge : predecessors)
      if (Incoming &from = incoming[blocks[edge.block]]; from.edges-- > 0)
        phi.addIncoming(from.value, blocks[edge.block]);
  }

  const Correspondence &kept;
  const KeptFunction &original;
  const Function &function;
  llvm::Function &target;
  Exporter exporter;
  /// By block.
  llvm::SmallVector<llvm::BasicBlock *, 16> blocks;
  llvm::SmallVector<llvm::BasicBlock *, 4> unusedBlocks;
};

} // namespace

llvm::Error writeBack(const Correspondence &kept, const KeptFunction &original, Function &body) {
  separateParallelEdges(body);
  return Writer(kept, original, body).run();
}

} // namespace lathe::llvm_io
