// The registers that a kernel starts with (AMDGPUUsage, "Initial Kernel Execution State").
#include "codegen/gcn/select/intrinsics.h"

namespace lathe::codegen::gcn {
namespace {

using ir::Op;
using ir::ValueId;

constexpr Op PointerInputs[] = {Op::DispatchPtr, Op::QueuePtr, Op::KernargSegmentPtr,
                                Op::DispatchId};
constexpr Op GroupIds[] = {Op::WorkGroupIdX, Op::WorkGroupIdY, Op::WorkGroupIdZ};

/// With Feature::UserSgprInitBug, a wave32 kernel must have this many registers set up.
constexpr unsigned LeastInitializedRegisters = 16;

} // namespace

bool isKernelInput(Op op) {
  return op == Op::PackedWorkItemIds || llvm::is_contained(PointerInputs, op) ||
         llvm::is_contained(GroupIds, op);
}

KernelInputs selectKernelInputs(Selector &selector) {
  const ir::Function &function = selector.function;
  llvm::SmallVector<ValueId, 16> reads;
  for (ValueId id = 0; id < function.valueCount(); ++id)
    if (function.isInstruction(id) && isKernelInput(function.op(id)))
      reads.push_back(id);
  const auto isRead = [&](Op op) {
    return llvm::any_of(reads, [&](ValueId id) { return function.op(id) == op; });
  };
  const auto arrive = [&](Op op, const Operand &place) {
    const Operand value = selector.emitter.code.newTuple(place.bank, place.words);
    selector.emitter.append(Pseudo::Input, value, place);
    for (const ValueId id : reads)
      if (function.op(id) == op)
        selector.define(id, {value});
  };

  KernelInputs inputs{.dispatchPointer = isRead(Op::DispatchPtr),
                      .queuePointer = isRead(Op::QueuePtr),
                      .kernargPointer = isRead(Op::KernargSegmentPtr),
                      .dispatchId = isRead(Op::DispatchId),
                      .workGroupId = {true, isRead(Op::WorkGroupIdY), isRead(Op::WorkGroupIdZ)}};
  unsigned next = 0;
  for (const Op op : PointerInputs)
    if (isRead(op)) {
      arrive(op, Operand::physical(next, 2));
      next += 2;
    }
  if (selector.target.has(isa::Feature::UserSgprInitBug) && selector.target.waveSize == 32)
    next = LeastInitializedRegisters - llvm::count(inputs.workGroupId, true);
  inputs.userRegisterCount = next;
  for (const auto [op, isEnabled] : llvm::zip(GroupIds, inputs.workGroupId))
    if (isEnabled)
      arrive(op, Operand::physical(next++));

  arrive(Op::PackedWorkItemIds, Operand::physical(isa::gcn::reg::FirstVector));
  for (const ValueId id : reads)
    if (function.op(id) == Op::PackedWorkItemIds)
      inputs.lastWorkItemAxis = std::max<unsigned>(inputs.lastWorkItemAxis, function[id].detail);
  return inputs;
}

} // namespace lathe::codegen::gcn
