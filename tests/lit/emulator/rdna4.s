// gfx12's counters, its split barrier, and its slow writes to scalar registers. Each of two waves
// reads what the other wrote.
// DEFINE: %{run} = env CPU=gfx1201 %{emulate}
// DEFINE: %{launch} = --grid 64 --group 64 --buffer u32:64
// RUN: %{run} NONE %{launch} | FileCheck %s
// RUN: not %{run} LOAD %{launch} | FileCheck %s --check-prefix=LOAD
// RUN: not %{run} TWO_LOADS %{launch} | FileCheck %s --check-prefix=TWO_LOADS
// RUN: not %{run} SCALAR_LOAD %{launch} | FileCheck %s --check-prefix=SCALAR_LOAD
// RUN: not %{run} LATE_WAIT %{launch} | FileCheck %s --check-prefix=LATE_WAIT
// RUN: not %{run} SIGNAL %{launch} | FileCheck %s --check-prefix=SIGNAL
// RUN: not %{run} LDS %{launch} | FileCheck %s --check-prefix=LDS
// RUN: not %{run} SCALAR_WRITE %{launch} | FileCheck %s --check-prefix=SCALAR_WRITE
// RUN: not %{run} MASK_WRITE %{launch} | FileCheck %s --check-prefix=MASK_WRITE
// RUN: not %{run} VCC_WRITE %{launch} | FileCheck %s --check-prefix=VCC_WRITE

.include "kernel.inc"
  s_load_u8 s4, s[2:3], 3
  global_load_b32 v2, v1, s[2:3]
  unless TWO_LOADS, s_wait_loadcnt 0
  global_load_b32 v2, v1, s[2:3]
// TWO_LOADS: missing wait: it writes v2 before s_wait_loadcnt has waited for 'global_load_b32

  // An invalidation counts as a load, and scalar loads do not count with LDS.
  unless LOAD, global_inv scope:SCOPE_SE
  s_wait_loadcnt_dscnt 0x100
  unless SCALAR_LOAD, s_wait_kmcnt 0
  v_add3_u32 v2, s4, v2, v0
// LOAD: missing wait: it reads v2 before s_wait_loadcnt has waited for 'global_load_b32
// SCALAR_LOAD: missing wait: it reads s4 before s_wait_kmcnt has waited for 's_load_u8

  ds_store_b32 v1, v2
  unless LATE_WAIT, s_wait_dscnt 0
  unless SIGNAL, s_barrier_signal -1
  s_wait_dscnt 0
  s_barrier_wait -1
  v_xor_b32 v3, 128, v1
  ds_load_b32 v3, v3
  unless LDS, s_wait_storecnt_dscnt 0
  v_mov_b32 v2, v3
// LATE_WAIT: missing wait: another wave reached the barrier without waiting for 'ds_store_b32
// SIGNAL: hazard: it waits for a barrier that it has not signaled
// LDS: missing wait: it reads v3 before s_wait_dscnt has waited for 'ds_load_b32

  // A vector instruction has read s4, but not the pair of s6.
  s_mov_b32 s6, 1.5
  s_add_f32 s5, s6, 0.5
  unless SCALAR_WRITE, s_wait_alu 0xfffe
  v_s_sqrt_f32 s6, s5
  s_mul_f32 s8, s6, 100.0
  s_cvt_u32_f32 s8, s8
  v_add_nc_u32 v2, s8, v2
// SCALAR_WRITE: hazard: it needs a wait with sa_sdst(0) to read the result of 's_add_f32 s5

  v_cmp_eq_u32 s4, 1, v0
  unless MASK_WRITE, s_wait_alu 0xf1ff
  v_cndmask_b32 v2, v2, 1, s4
// MASK_WRITE: hazard: it needs a wait with va_sdst(0) to read the result of 'v_cmp_eq_u32_e64 s4

  v_cmp_eq_u32 vcc_lo, 2, v0
  v_cndmask_b32 v2, v2, v0, vcc_lo
  v_cmp_eq_u32 vcc_lo, 3, v0
  unless VCC_WRITE, s_wait_alu 0xfffd
  v_cndmask_b32 v2, v2, v0, vcc_lo
// VCC_WRITE: hazard: it needs a wait with va_vcc(0) to read the result of 'v_cmp_eq_u32_e32 vcc_lo, 3

  // A signaling NaN loses to a number.
  v_cvt_f32_u32 v2, v2
  v_max_num_f32 v2, 0x7f800001, v2
  v_cvt_u32_f32 v2, v2
  result v2
  s_endpgm
// CHECK: arg0: 173 1 2 3 177 178 {{.*}} 204 141 142 {{.*}} 172{{$}}
