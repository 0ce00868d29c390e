#include "codegen/gcn/select/memory_model.h"

namespace lathe::codegen::gcn {
namespace {

using ir::MemoryAccess;
using ir::Op;
using ir::Ordering;
using ir::Scope;
using isa::Generation;

/// A wave sees its own accesses in order.
bool reachesOtherWaves(MemoryAccess access) {
  return access.ordering != Ordering::NotAtomic && access.scope >= Scope::WorkGroup;
}

/// From gfx10 and outside CU mode, a work-group spans two compute units, each with its first cache.
bool reachesOtherCaches(MemoryAccess access, const isa::Target &target) {
  return reachesOtherWaves(access) &&
         (access.scope > Scope::WorkGroup || target.groupSpansTwoUnits());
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
  emitter.append(Opcode::s_waitcnt, {}, {}).isPinned = true;
  emitter.append(Opcode::s_waitcnt_vscnt, {}, Operand::physical(isa::gcn::reg::Null)).isPinned =
      true;
}

} // namespace

Modifiers cachePolicy(Op op, MemoryAccess access, const isa::Target &target) {
  if (op != Op::Load && op != Op::Store)
    return {};
  const bool isLoad = op == Op::Load;
  // On gfx10 dlc makes a load miss the second cache. On gfx11 it keeps data out of the last one.
  const bool isGfx10 = target.generation == Generation::Gfx10;
  const bool fromGfx11 = target.generation >= Generation::Gfx11;
  if (access.ordering != Ordering::NotAtomic) {
    const bool misses = isLoad && reachesOtherCaches(access, target);
    return {.glc = misses, .dlc = misses && isGfx10 && access.scope > Scope::WorkGroup};
  }
  if (access.isVolatile)
    return {.glc = isLoad, .dlc = fromGfx11 || (isGfx10 && isLoad)};
  if (access.nonTemporal)
    return {.glc = !isLoad || target.generation < Generation::Gfx10, .slc = true, .dlc = fromGfx11};
  return {};
}

void orderBefore(Emitter &emitter, Op op, MemoryAccess access) {
  if (reachesOtherWaves(access) && (releases(access) || op == Op::Fence))
    waitForAll(emitter);
}

void orderAfter(Emitter &emitter, Op op, MemoryAccess access, bool inLds, ir::System system) {
  const bool isAcquire = reachesOtherWaves(access) && acquires(op, access);
  if (op != Op::Fence && (isAcquire || (access.isVolatile && !inLds)))
    waitForAll(emitter);
  if (!isAcquire || !reachesOtherCaches(access, emitter.target))
    return;
  if (!emitter.has(Opcode::buffer_gl0_inv)) {
    // Only HSA marks the memory that others write as volatile.
    const bool volatileOnly = system == ir::System::Hsa && emitter.has(Opcode::buffer_wbinvl1_vol);
    emitter.append(volatileOnly ? Opcode::buffer_wbinvl1_vol : Opcode::buffer_wbinvl1, {}, {})
        .isPinned = true;
    return;
  }
  if (access.scope > Scope::WorkGroup)
    emitter.append(Opcode::buffer_gl1_inv, {}, {}).isPinned = true;
  emitter.append(Opcode::buffer_gl0_inv, {}, {}).isPinned = true;
}

} // namespace lathe::codegen::gcn
