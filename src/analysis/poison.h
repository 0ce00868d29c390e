// Where poison comes from, and where it goes.
#pragma once

#include "ir/function.h"

namespace lathe::analysis {

/// Whether a lane of the result is poison whenever that lane of any operand is.
constexpr bool spreadsPoison(ir::Op op) {
  return ir::has(op, ir::property::Lanewise) && op != ir::Op::Select && op != ir::Op::Freeze;
}

/// Whether no lane of a value is ever undef or poison.
bool isDefined(const ir::Function &function, ir::ValueId id);

/// Whether `effect` is poison in each lane where `cause` is. That holds too if `cause` never is.
/// It looks at a bounded number of instructions.
bool poisonImplies(const ir::Function &function, ir::ValueId cause, ir::ValueId effect);

} // namespace lathe::analysis
