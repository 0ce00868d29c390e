// Which bits of an operand decide given bits of the result.
#pragma once

#include "analysis/fact.h"

namespace lathe::analysis {

/// For a lanewise operation on at most 64 bits, with its poison flags ignored. `last` is a fact
/// about its last operand: a mask or a shift amount.
uint64_t demandedBits(const ir::Value &value, unsigned operand, unsigned operandBits,
                      uint64_t demanded, const Fact &last);

} // namespace lathe::analysis
