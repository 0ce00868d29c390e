// Turns values back into LLVM's. An instruction that stands for one of the input becomes that one
// again, with its name and metadata.
#pragma once

#include "llvm_io/correspondence.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/NoFolder.h>

namespace lathe::llvm_io {

class Exporter {
public:
  Exporter(const Correspondence &kept, const ir::Function &function, llvm::Function &target);

  /// The input's instruction that `id` will be again, or null.
  llvm::Instruction *originalOf(ir::ValueId id) const;
  /// The input's instruction that `id` came from, or null.
  llvm::Instruction *originOf(ir::ValueId id) const;

  /// Instructions go before a cursor, which moves on past those that are in place already.
  void moveTo(llvm::BasicBlock *block) { builder.SetInsertPoint(block, block->begin()); }
  void place(llvm::Instruction *instruction);
  /// For all but terminators. A phi gets no operands. False if LLVM has no such operation.
  bool emit(ir::ValueId id);
  llvm::Value *valueOf(ir::ValueId id);
  /// Takes an instruction of the input out of its block. It can still be read until `finish`.
  void retire(llvm::Instruction *instruction);
  /// Erases the new instructions that others have made needless, and names the rest.
  void finish();

private:
  using Operands = llvm::SmallVector<llvm::Value *, 4>;

  llvm::Type *typeOf(ir::Type type) const;
  llvm::Constant *constantOf(ir::ValueId id);
  Operands operandsOf(ir::ValueId id);
  void setFlags(llvm::Instruction &instruction, ir::ValueId id) const;
  llvm::Value *restore(llvm::Instruction *original, ir::ValueId id);
  llvm::Constant *foldConstantCast(ir::ValueId id);
  llvm::Value *make(ir::ValueId id);
  llvm::Value *makeByOpcode(ir::ValueId id, const Operands &operands);
  llvm::Value *makeAddress(ir::ValueId id);
  llvm::Value *makeVector(ir::ValueId id);
  llvm::Value *makeShuffleOf(ir::ValueId id);
  llvm::Value *makeCheckedCall(ir::ValueId overflow);
  ir::ValueId overflowNextTo(ir::ValueId id) const;

  const Correspondence &kept;
  const ir::Function &function;
  llvm::Function &target;
  llvm::IRBuilder<llvm::NoFolder, llvm::IRBuilderCallbackInserter> builder;
  /// By value.
  llvm::SmallVector<llvm::Value *, 32> values;
  /// The new instructions, and the input's instruction that each came from.
  llvm::SmallVector<std::pair<llvm::Instruction *, llvm::Instruction *>, 8> made;
  llvm::SmallVector<llvm::Instruction *, 8> retired;
  llvm::Instruction *currentOrigin = nullptr;
  /// By overflow operation, its call of a `with.overflow` intrinsic.
  llvm::SmallDenseMap<ir::ValueId, llvm::Value *, 2> checkedCalls;
};

} // namespace lathe::llvm_io
