// Each wait is needed, and no more than these are.
// RUN: %{emulate} NONE --buffer u32=1,2,3,4 | FileCheck %s
// RUN: not %{emulate} SCALAR --buffer u32=1,2,3,4 | FileCheck %s --check-prefix=SCALAR
// RUN: not %{emulate} OLDER --buffer u32=1,2,3,4 | FileCheck %s --check-prefix=OLDER
// RUN: not %{emulate} NEWER --buffer u32=1,2,3,4 | FileCheck %s --check-prefix=NEWER
// RUN: not %{emulate} WRITE --buffer u32=1,2,3,4 | FileCheck %s --check-prefix=WRITE
// RUN: not %{emulate} LDS --buffer u32=1,2,3,4 | FileCheck %s --check-prefix=LDS
// RUN: not %{emulate} FLAT --buffer u32=1,2,3,4 | FileCheck %s --check-prefix=FLAT

.include "kernel.inc"
  // Scalar loads return in any order, so only a count of 0 helps.
  s_load_b32 s4, s[2:3], 0
  s_load_b32 s5, s[2:3], 4
  s_waitcnt lgkmcnt(1)
  unless SCALAR, s_waitcnt lgkmcnt(0)
  v_mov_b32 v2, s4
// SCALAR: kernel 'test': group 0,0,0, wave 0: 'v_mov_b32_e32 v2, s4' at test+0x{{.*}}: missing wait:
// SCALAR-SAME: it reads s4 before s_waitcnt lgkmcnt has waited for 's_load_b32 s4, s[2:3], 0x0' at

  // Vector loads return in order, also to one register.
  global_load_b32 v3, v1, s[2:3]
  global_load_b32 v3, v1, s[2:3]
  global_load_b32 v4, v1, s[2:3]
  unless OLDER, s_waitcnt vmcnt(1)
  v_add_nc_u32 v2, v2, v3
  unless NEWER, s_waitcnt vmcnt(0)
  v_add_nc_u32 v2, v2, v4
// OLDER: missing wait: it reads v3 before s_waitcnt vmcnt
// NEWER: missing wait: it reads v4 before s_waitcnt vmcnt

  global_load_b32 v5, v1, s[2:3]
  unless WRITE, s_waitcnt vmcnt(0)
  v_mov_b32 v5, 0
// WRITE: missing wait: it writes v5

  ds_store_b32 v1, v2
  ds_load_b32 v6, v1
  s_waitcnt vmcnt(0)
  unless LDS, s_waitcnt lgkmcnt(0)
  v_mov_b32 v2, v6
// LDS: missing wait: it reads v6 before s_waitcnt lgkmcnt

  s_mov_b64 s[4:5], src_shared_base
  v_mov_b32 v8, v1
  v_mov_b32 v9, s5
  flat_load_b32 v7, v[8:9]
  s_waitcnt vmcnt(0)
  unless FLAT, s_waitcnt lgkmcnt(0)
  result v7
  s_endpgm
// FLAT: missing wait: it reads v7 before s_waitcnt lgkmcnt
// CHECK: arg0: 3 5 7 9
