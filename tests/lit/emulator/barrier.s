// A barrier does not wait for stores. Each of two waves reads what the other wrote.
// RUN: %{emulate} NONE --grid 64 --group 64 --buffer u32:128 | FileCheck %s
// RUN: not %{emulate} LDS --grid 64 --group 64 --buffer u32:128 | FileCheck %s --check-prefix=LDS
// RUN: not %{emulate} GLOBAL --grid 64 --group 64 --buffer u32:128 | FileCheck %s --check-prefix=GLOBAL

.include "kernel.inc"
  v_xor_b32 v2, 128, v1
  ds_store_b32 v1, v0
  global_store_b32 v1, v0, s[2:3] offset:256
  unless LDS, s_waitcnt lgkmcnt(0)
  unless GLOBAL, s_waitcnt_vscnt null, 0
  s_barrier
  buffer_gl0_inv
  ds_load_b32 v3, v2
  global_load_b32 v4, v2, s[2:3] offset:256
  s_waitcnt 0
  v_add_nc_u32 v3, v3, v4
  result v3
  s_endpgm
// LDS: missing wait: another wave reached the barrier without waiting for 'ds_store_b32
// GLOBAL: missing wait: another wave reached the barrier without waiting for 'global_store_b32
// CHECK: arg0: 64 66 68 {{.*}} 124 126 0 2 4
