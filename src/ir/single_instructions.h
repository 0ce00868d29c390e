// The intrinsics that stand for one vector instruction on words, and that no pass reasons about.
// The interpreter takes their meanings from the instructions.
#pragma once

#include <string_view>

namespace lathe::ir {

struct SingleInstruction {
  /// What follows "llvm.amdgcn.".
  std::string_view name;
  std::string_view mnemonic;
};

inline constexpr SingleInstruction SingleInstructions[] = {
    {"cubeid", "v_cubeid_f32"},
    {"cubema", "v_cubema_f32"},
    {"cubesc", "v_cubesc_f32"},
    {"cubetc", "v_cubetc_f32"},
    {"cvt.off.f32.i4", "v_cvt_off_f32_i4"},
    {"cvt.pk.i16", "v_cvt_pk_i16_i32"},
    {"cvt.pk.u16", "v_cvt_pk_u16_u32"},
    {"cvt.pk.u8.f32", "v_cvt_pk_u8_f32"},
    {"cvt.pknorm.i16", "v_cvt_pk_norm_i16_f32"},
    {"cvt.pknorm.u16", "v_cvt_pk_norm_u16_f32"},
    {"fma.legacy", "v_fma_dx9_zero_f32"},
    {"fmad.ftz", "v_mad_f32"},
    {"fmul.legacy", "v_mul_dx9_zero_f32"},
    {"lerp", "v_lerp_u8"},
    {"log.clamp", "v_log_clamp_f32"},
    {"msad.u8", "v_msad_u8"},
    {"mulhi.i24", "v_mul_hi_i32_i24"},
    {"mulhi.u24", "v_mul_hi_u32_u24"},
    {"rcp.legacy", "v_rcp_legacy_f32"},
    {"rsq.legacy", "v_rsq_legacy_f32"},
    {"sad.hi.u8", "v_sad_hi_u8"},
    {"sad.u16", "v_sad_u16"},
    {"sad.u8", "v_sad_u8"},
};

} // namespace lathe::ir
