// Selects the operations on two 16-bit lanes that packHalves makes.
#pragma once

#include "codegen/gcn/selector.h"

namespace lathe::codegen::gcn {

inline bool isPacked(ir::Type type) {
  return type.lanes == 2 && type.bits == 16;
}

void selectPacked(Selector &selector, ir::ValueId id);

} // namespace lathe::codegen::gcn
