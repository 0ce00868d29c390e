// An erased instruction may remember the value that took its place, so that debug records can
// follow. It needs no room for operands, so that field holds the value, inverted to tell it from a
// size.
#pragma once

#include "ir/function.h"

namespace lathe::ir {

inline void noteReplacement(Function &function, ValueId erased, ValueId replacement) {
  function[erased].operandCapacity = ~replacement;
}

/// What now stands for `id`: itself, the last of its replacements, or None if that is gone too.
inline ValueId currentValue(const Function &function, ValueId id) {
  constexpr unsigned MostSteps = 64;
  for (unsigned step = 0; step < MostSteps && id < function.valueCount(); ++step) {
    if (function.isInstruction(id) || function.isConstant(id) || function.op(id) == Op::Argument ||
        function.op(id) == Op::OpaqueConstant)
      return id;
    id = ~function[id].operandCapacity;
  }
  return None;
}

} // namespace lathe::ir
