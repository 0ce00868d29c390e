// Registers, LDS and scratch do not start as zeros.
// RUN: %{emulate} NONE --buffer u32:16 | FileCheck %s

.include "kernel.inc"
  v_mov_b32 v2, s20
  ds_load_b32 v3, v1
  scratch_load_b32 v4, off, off
  s_waitcnt 0
  result v2, 0
  result v3, 1
  result v4, 2
  result v31, 3
  s_endpgm
// CHECK: arg0:{{( [0-9]{5,}){16}$}}
