// Splits an address into the registers and the offset that a memory instruction adds up.
#pragma once

#include "codegen/gcn/select/emitter.h"

namespace lathe::codegen::gcn {

/// The sum of those parts that are present.
struct Address {
  Operand vector;
  Operand scalar;
  int32_t offset = 0;
};

/// For an access of `format` (Ds, Global, Scratch or Flat). The offset field has room for `reach`
/// more bytes, so that the pieces of a long access share the registers.
Address selectAddress(Selector &selector, isa::gcn::Format format, ir::ValueId address,
                      unsigned reach);

struct ScalarAddress {
  Operand base;
  /// An unsigned offset in a register, if present.
  Operand index;
  int32_t offset = 0;
};

/// `address` must be uniform, and a multiple of four.
ScalarAddress selectScalarAddress(Selector &selector, ir::ValueId address);

} // namespace lathe::codegen::gcn
