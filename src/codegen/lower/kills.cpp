// A killed pixel does nothing more, so a kill is a branch. But a wave must export before it ends.
//
//   kill c;  rest;  ret    =>    if (c) rest
//                                if (no pixel came through the rest) kill false
//                                ret
#include "codegen/lower/lower.h"
#include "ir/builder.h"

namespace lathe::codegen {

using namespace ir;

void lowerKills(Function &function, const isa::Target &target) {
  const std::vector<ValueId> instructions = instructionsInOrder(function);
  if (llvm::none_of(instructions, [&](ValueId id) { return function.op(id) == Op::Kill; }))
    return;

  Builder builder(function);
  const BlockId join = function.addBlock();
  llvm::SmallVector<ValueId> survives;
  for (const ValueId id : llvm::reverse(instructions)) {
    const Op op = function.op(id);
    if (op != Op::Kill && op != Op::Ret)
      continue;
    const BlockId block = function[id].block;
    const BlockId rest = op == Op::Kill ? function.splitBefore(id) : None;
    const ValueId condition = op == Op::Kill ? function.operand(id, 0) : None;
    function.erase(id);
    builder.moveToEnd(block);
    if (op == Op::Kill)
      builder.branch(condition, rest, join);
    else
      builder.branch(join);
    survives.push_back(function.constant(I1, op == Op::Ret));
  }

  const BlockId noneLeft = function.addBlock();
  const BlockId end = function.addBlock();
  builder.moveToEnd(join);
  const Type mask = Type::integer(target.waveSize);
  const ValueId survivors = builder.make(Op::Ballot, mask, {builder.make(Op::Phi, I1, survives)});
  builder.branch(builder.compare(IntPredicate::Eq, survivors, function.constant(mask, 0)), noneLeft,
                 end);
  builder.moveToEnd(noneLeft);
  builder.make(Op::Kill, Void, {function.constant(I1, 0)});
  builder.branch(end);
  builder.moveToEnd(end);
  builder.make(Op::Ret, Void, {});
}

} // namespace lathe::codegen
