#include "codegen/lower/lower.h"

#include "analysis/dominators.h"

namespace lathe::codegen {

using namespace ir;

std::vector<ValueId> instructionsInOrder(const Function &function) {
  std::vector<ValueId> order;
  for (const BlockId block : analysis::reversePostOrder(function))
    for (const ValueId id : function.instructions(block))
      order.push_back(id);
  return order;
}

llvm::Error refuseUnsupported(const Module &module, const Definition &kernel) {
  const Function &function = kernel.body;

  for (const ValueId id : instructionsInOrder(function)) {
    const Value &value = function[id];
    if (value.op == Op::Unsupported)
      return module.error(kernel, id, module.refusals[value.detail]);
    if (addressOperand(value.op) && value.access().ordering != Ordering::NotAtomic) {
      const uint64_t bits =
          (value.op == Op::Store ? function.type(function.operand(id, 0)) : value.type).totalBits();
      if (bits > 64)
        return module.error(kernel, id, "no atomic access is wider than 64 bits");
      if (8 * value.access().alignment() < bits)
        return module.error(kernel, id, "an atomic access must be aligned to its size");
    }
    if (value.op == Op::Kill && kernel.stage != Stage::PixelShader)
      return module.error(kernel, id, "only a pixel shader can kill");
    if (value.op == Op::Call)
      return module.error(kernel, id,
                          "the call to '" + module.functions[value.detail].name +
                              "' cannot be inlined");
  }
  return llvm::Error::success();
}

} // namespace lathe::codegen
