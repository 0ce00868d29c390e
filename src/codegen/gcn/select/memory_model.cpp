#include "codegen/gcn/select/memory_model.h"

#include "isa/gcn/waits.h"

namespace lathe::codegen::gcn {
namespace {

using ir::MemoryAccess;
using ir::Op;
using ir::Ordering;
using ir::Scope;

/// A wave sees its own accesses in order.
bool reachesOtherWaves(MemoryAccess access) {
  return access.ordering != Ordering::NotAtomic && access.scope >= Scope::WorkGroup;
}

/// Outside CU mode, a work-group spans two compute units, each with its own first cache.
bool reachesOtherCaches(MemoryAccess access, const isa::Target &target) {
  return reachesOtherWaves(access) &&
         (access.scope > Scope::WorkGroup || !target.has(isa::Feature::CuMode));
}

bool releases(MemoryAccess access) {
  return access.ordering >= Ordering::Release;
}

bool acquires(Op op, MemoryAccess access) {
  return op != Op::Store && access.ordering >= Ordering::Acquire &&
         access.ordering != Ordering::Release;
}

/// The pass that inserts waits drops those that have nothing to wait for.
void waitForAll(Emitter &emitter) {
  const isa::gcn::WaitCounts none{.vectorMemory = 0, .ldsAndScalar = 0};
  emitter.append(Opcode::s_waitcnt, {}, {}, {.immediate = none.pack()}).isPinned = true;
  emitter.append(Opcode::s_waitcnt_vscnt, {}, Operand::physical(isa::gcn::reg::Null)).isPinned =
      true;
}

} // namespace

Modifiers cachePolicy(Op op, MemoryAccess access, const isa::Target &target) {
  if (op != Op::Load && op != Op::Store)
    return {};
  const bool isLoad = op == Op::Load;
  if (access.ordering != Ordering::NotAtomic)
    return {.glc = isLoad && reachesOtherCaches(access, target)};
  if (access.isVolatile)
    return {.glc = isLoad, .dlc = true};
  if (access.nonTemporal)
    return {.glc = !isLoad, .slc = true, .dlc = true};
  return {};
}

void orderBefore(Emitter &emitter, Op op, MemoryAccess access) {
  if (reachesOtherWaves(access) && (releases(access) || op == Op::Fence))
    waitForAll(emitter);
}

void orderAfter(Emitter &emitter, Op op, MemoryAccess access, bool inLds) {
  const bool isAcquire = reachesOtherWaves(access) && acquires(op, access);
  if (op != Op::Fence && (isAcquire || (access.isVolatile && !inLds)))
    waitForAll(emitter);
  if (!isAcquire || !reachesOtherCaches(access, emitter.target))
    return;
  if (access.scope > Scope::WorkGroup)
    emitter.append(Opcode::buffer_gl1_inv, {}, {}).isPinned = true;
  emitter.append(Opcode::buffer_gl0_inv, {}, {}).isPinned = true;
}

} // namespace lathe::codegen::gcn
