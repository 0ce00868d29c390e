// Data that moves between lanes, with values worked out from the manual.
// RUN: %{emulate} NONE --buffer u32:32 | FileCheck %s

.include "kernel.inc"
  v_add_nc_u32 v2, 10, v0
  v_mov_b32 v3, 99
  v_mov_b32 v3, v2 row_shr:1
  result v3, 0
// CHECK: arg0: 99 10 11 12
  v_mov_b32 v3, v2 row_shl:2 bound_ctrl:1
  result v3, 1
// CHECK-SAME: {{^}} 12 13 0 0
  v_add_nc_u32 v3, v2, v0 quad_perm:[3,3,0,1]
  result v3, 2
// CHECK-SAME: {{^}} 13 14 12 14
  s_mov_b32 s4, 0x0123
  v_permlane16_b32 v3, v2, s4, 0
  result v3, 3
// CHECK-SAME: {{^}} 13 12 11 10
  ds_permute_b32 v3, v1, v2 offset:4
  ds_bpermute_b32 v4, v1, v2 offset:4
  ds_swizzle_b32 v5, v2 offset:swizzle(SWAP, 1)
  s_waitcnt 0
  result v3, 4
  result v4, 5
  result v5, 6
// CHECK-SAME: {{^}} 0 10 11 12 11 12 13 0 11 10 13 12
  v_readlane_b32 s4, v2, 34
  v_mbcnt_lo_u32_b32 v3, 5, 0
  v_writelane_b32 v3, s4, 0
  result v3, 7
// CHECK-SAME: {{^}} 12 1 1 2{{$}}
  s_endpgm
