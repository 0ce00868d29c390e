// The cache bits, waits and invalidations that give an access its ordering
// (AMDGPUUsage, "Memory Model GFX10-GFX11").
#pragma once

#include "codegen/gcn/select/emitter.h"

namespace lathe::codegen::gcn {

/// `op` is Load, Store, AtomicRMW, CmpXchg or Fence.
Modifiers cachePolicy(ir::Op op, ir::MemoryAccess access, const isa::Target &target);
void orderBefore(Emitter &emitter, ir::Op op, ir::MemoryAccess access);
void orderAfter(Emitter &emitter, ir::Op op, ir::MemoryAccess access, bool inLds,
                ir::System system);

} // namespace lathe::codegen::gcn
