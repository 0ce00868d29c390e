// CDNA's wait states, each one short, and its limits on registers.
// DEFINE: %{gfx942} = env CPU=gfx942 WAVE=64 %{emulate}
// DEFINE: %{gfx90a} = env CPU=gfx90a WAVE=64 %{emulate}
// DEFINE: %{launch} = --grid 64 --group 64 --buffer f32:128
// RUN: %{gfx942} NONE %{launch} | FileCheck %s
// RUN: %{gfx90a} NONE %{launch} | FileCheck %s
// RUN: not %{gfx942} TRANS %{launch} | FileCheck %s --check-prefix=TRANS
// RUN: %{gfx90a} TRANS %{launch} | FileCheck %s
// RUN: not %{gfx942} MASK %{launch} | FileCheck %s --check-prefix=MASK
// RUN: not %{gfx942} PART %{launch} | FileCheck %s --check-prefix=PART
// RUN: not %{gfx90a} FACTOR %{launch} | FileCheck %s --check-prefix=FACTOR
// RUN: not %{gfx90a} ADDEND %{launch} | FileCheck %s --check-prefix=ADDEND
// RUN: not %{gfx942} RESULT %{launch} | FileCheck %s --check-prefix=RESULT
// RUN: not %{gfx90a} RESULT %{launch} | FileCheck %s --check-prefix=RESULT
// RUN: not %{gfx942} DOUBLES %{launch} | FileCheck %s --check-prefix=DOUBLES
// RUN: not %{gfx90a} HIDDEN %{launch} | FileCheck %s --check-prefix=HIDDEN
// RUN: not %{gfx942} ODD %{launch} | FileCheck %s --check-prefix=ODD
// RUN: not %{gfx942} RANGE %{launch} | FileCheck %s --check-prefix=RANGE

.macro idle states, fault
  .rept \states - 1
    s_nop 0
  .endr
  unless \fault, s_nop 0
.endm

.include "kernel.inc"
  v_rcp_f32 v2, 0.5
  idle 1, TRANS
  v_cvt_f16_f32 v2, v2
// TRANS: 'v_cvt_f16_f32_e32 v2, v2' {{.*}} hazard: it needs more wait states after 'v_rcp_f32

  v_cmp_gt_u32 vcc, 64, v0
  idle 2, MASK
  v_cndmask_b32 v2, 0, v2, vcc
// MASK: 'v_cndmask{{.*}} hazard: it needs more wait states after 'v_cmp_gt_u32

  v_mov_b32_sdwa v2, v2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE
  idle 1, PART
  v_mov_b32 v3, v2
// PART: hazard: it needs more wait states after 'v_mov_b32_sdwa

  // All factors are 2, so each product adds 64. A sum that stays in place needs no wait.
  idle 2, FACTOR
  v_mfma_f32_16x16x16f16 v[4:7], v[2:3], v[2:3], 1.0
  v_mfma_f32_16x16x16f16 v[4:7], v[2:3], v[2:3], v[4:7]
// FACTOR: 'v_mfma{{.*}} hazard: it needs more wait states after 'v_mov_b32_e32 v3

  s_nop 2
  v_mfma_f32_16x16x16f16 v[8:11], v[2:3], v[2:3], v[4:7]
  idle 7, ADDEND
  v_mov_b32 v4, 0
// ADDEND: 'v_mov_b32_e32 v4, 0' {{.*}} hazard: it needs more wait states after 'v_mfma_f32_16x16x16f16 v[8:11]

  // gfx942 takes half as many passes.
  v_mfma_f32_16x16x16f16 a[0:3], v[2:3], v[2:3], 0
  .if .amdgcn.gfx_generation_minor == 0
    s_nop 3
  .endif
  idle 7, RESULT
  v_accvgpr_read_b32 v9, a3
// RESULT: 'v_accvgpr_read_b32 v9, a3' {{.*}} hazard: it needs more wait states after 'v_mfma

  v_pk_add_f32 v[8:9], v[8:9], v[8:9] op_sel:[0,1] op_sel_hi:[1,0]
  v_mov_b32 v12, v8
  v_mfma_f64_4x4x4f64 a[4:5], v[2:3], v[2:3], 0
  idle 1, HIDDEN
  result v12
// HIDDEN: 'global_store_dword v1, v12{{.*}} hazard: it needs more wait states after 'v_mov_b32_e32 v12

  idle 7, DOUBLES
  ds_write_b32 v1, a4
// DOUBLES: 'ds_write_b32 v1, a4' {{.*}} hazard: it needs more wait states after 'v_mfma_f64

  // The assembler refuses v_pk_add_f32 v[9:10], v[8:9], v[8:9].
  when ODD, .long 0xd3b24009, 0x18021108
  when RANGE, v_accvgpr_mov_b32 a32, a0
// ODD: illegal instruction: on this GPU vector tuples start at even registers
// RANGE: the kernel has only 32 accumulation registers

  // The index makes v8 of v6.
  s_set_gpr_idx_on 2, gpr_idx(SRC0)
  v_mov_b32 v13, v6
  s_set_gpr_idx_off
  v_accvgpr_write_b32 a8, v13
  result a8, 1, 64
  s_endpgm
// CHECK: arg0:{{( 257)+$}}
