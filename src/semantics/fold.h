// Constant folding, by the same meanings that the interpreter runs and the prover reads.
#pragma once

#include "ir/function.h"

namespace lathe::semantics {

/// The constant that an instruction made of these parts gives, or None if it does not fold.
/// It returns at once unless the operation is pure and all operands are constants.
ir::ValueId foldConstants(ir::Function &function, ir::Op op, ir::Type type,
                          llvm::ArrayRef<ir::ValueId> operands, uint64_t detail = 0,
                          uint16_t flags = 0);

} // namespace lathe::semantics
