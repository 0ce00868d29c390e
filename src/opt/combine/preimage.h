// From a set of results of an operation on one variable, to the operands that give them.
#pragma once

#include "ir/function.h"
#include "opt/combine/number_set.h"

namespace lathe::opt {

/// The one operand of `id` that is not a constant, if `preimage` can follow it. Else None.
ir::ValueId followedOperand(const ir::Function &function, ir::ValueId id);

/// The values of that operand for which `id` is in `results`. Those for which it is poison or
/// undefined may be on either side.
NumberSet preimage(const ir::Function &function, ir::ValueId id, const NumberSet &results);

} // namespace lathe::opt
