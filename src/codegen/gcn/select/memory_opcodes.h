// Which instruction makes an access. A format is Ds, Global, Scratch, Flat or Mubuf.
#pragma once

#include "ir/op.h"
#include "isa/gcn/table.h"

namespace lathe::codegen::gcn {

/// `bytes` is 1, 2, 4, 8, 12 or 16.
isa::gcn::Opcode loadOpcode(isa::gcn::Format format, unsigned bytes, bool signExtends);
isa::gcn::Opcode storeOpcode(isa::gcn::Format format, unsigned bytes, bool fromHighHalf);

/// `words` is a power of two, at most 16.
isa::gcn::Opcode scalarLoadOpcode(unsigned words, bool fromBuffer);

/// Without an `op`, a compare-and-swap. In LDS, `returns` may give an opcode with a result anyway.
isa::gcn::Opcode atomicOpcode(isa::gcn::Format format, std::optional<ir::AtomicOp> op,
                              unsigned words, bool returns);

} // namespace lathe::codegen::gcn
