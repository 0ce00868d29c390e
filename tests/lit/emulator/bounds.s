// The last bytes of each memory can be reached, and the next ones cannot.
// RUN: %{emulate} NONE --buffer u32:4 | FileCheck %s
// RUN: not %{emulate} GLOBAL --buffer u32:4 | FileCheck %s --check-prefix=GLOBAL
// RUN: not %{emulate} BEFORE --buffer u32:4 | FileCheck %s --check-prefix=BEFORE
// RUN: not %{emulate} SCALAR --buffer u32:4 | FileCheck %s --check-prefix=SCALAR
// RUN: not %{emulate} CONSTANT --buffer u32:4 | FileCheck %s --check-prefix=CONSTANT
// RUN: not %{emulate} LDS --buffer u32:4 | FileCheck %s --check-prefix=LDS
// RUN: not %{emulate} SCRATCH --buffer u32:4 | FileCheck %s --check-prefix=SCRATCH
// RUN: not %{emulate} NEGATIVE --buffer u32:4 | FileCheck %s --check-prefix=NEGATIVE
// RUN: not %{emulate} CARRY --buffer u32:4 | FileCheck %s --check-prefix=CARRY
// RUN: not %{emulate} APERTURE --buffer u32:4 | FileCheck %s --check-prefix=APERTURE
// RUN: not %{emulate} ATOMIC --buffer u32:4 | FileCheck %s --check-prefix=ATOMIC
// RUN: not %{emulate} INDEX --buffer u32:4 | FileCheck %s --check-prefix=INDEX

.include "kernel.inc"
  when GLOBAL, global_load_b32 v2, v1, s[2:3] offset:4
  when BEFORE, global_store_b8 v1, v0, s[2:3] offset:-1
  when SCALAR, s_load_b64 s[4:5], s[2:3], 12
  when CONSTANT, global_store_b32 v1, v0, s[0:1]
// GLOBAL: lane 3: out of bounds: read of 4 bytes at offset 16 of arg0, which has 16 bytes
// BEFORE: lane 0: out of bounds: write of 1 bytes at offset -1 of arg0
// SCALAR: out of bounds: read of 8 bytes at offset 12 of arg0
// CONSTANT: of the kernel arguments, which is read-only

  ds_store_b32 v1, v0 offset:240
  when LDS, ds_store_b32 v1, v0 offset:241
// LDS: lane 3: out of bounds: write of 4 bytes at offset 253 of LDS, which has 256 bytes

  scratch_store_b32 v1, v0, off
  when SCRATCH, scratch_load_b64 v[2:3], v1, off
// SCRATCH: lane 3: out of bounds: read of 8 bytes at offset 12 of scratch, which has 16 bytes

  v_mov_b32 v2, -4
  s_mov_b32 s4, 1
  when NEGATIVE, scratch_load_b32 v3, v2, off offset:4
  when CARRY, scratch_load_u8 v3, v0, s4
// NEGATIVE: the parts of a scratch address are unsigned
// CARRY: lane 3: hazard: this GPU loses a carry

  s_mov_b64 s[4:5], src_shared_base
  v_add_nc_u32 v3, -1, s5
  when APERTURE, flat_store_b32 v[2:3], v0 offset:4
// APERTURE: only the offset brings the flat address into its aperture

  when ATOMIC, global_atomic_add_u32 v1, v0, s[2:3] offset:2
// ATOMIC: an atomic of 4 bytes is not aligned

  scratch_load_b32 v31, v1, off
  s_waitcnt vmcnt(0)
  s_mov_b32 m0, 1
  when INDEX, s_mov_b32 m0, 2
  v_movrels_b32 v2, v30
  result v2
  s_endpgm
// INDEX: the kernel has only 32 vector registers
// CHECK: arg0: 0 1 2 3
