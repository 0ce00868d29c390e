// What several passes must agree on about single instructions.
#pragma once

#include "isa/gcn/table.h"

namespace lathe::codegen::gcn {

/// The selector with which v_perm_b32 joins the low halves of its sources.
constexpr uint32_t LowHalves = 0x05040100;

/// Whether the last source has no field in the encoding, and must be VCC.
constexpr bool readsVcc(isa::gcn::Opcode opcode) {
  return opcode == isa::gcn::Opcode::v_div_fmas_f32 || opcode == isa::gcn::Opcode::v_div_fmas_f64;
}

} // namespace lathe::codegen::gcn
