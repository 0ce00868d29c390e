; The emulator has no caches, so these sequences are checked as text (AMDGPUUsage, "Memory Model
; GFX10-GFX11").
; RUN: lathe compile %s -mcpu=gfx1100 -verify-machineinstrs | FileCheck %s --check-prefixes=CHECK,WGP
; RUN: lathe compile %s -mcpu=gfx1100 -mattr=+cumode | FileCheck %s --check-prefixes=CHECK,CU

; CHECK-LABEL: {{^}}release:
; CHECK: global_store_b32
; CHECK: s_waitcnt_vscnt null, {{0x0|0}}
; CHECK: global_store_b32
define amdgpu_kernel void @release(ptr addrspace(1) %data, ptr addrspace(1) %flag) {
  store i32 7, ptr addrspace(1) %data
  store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") release, align 4
  ret void
}

; CHECK-LABEL: {{^}}acquire:
; CHECK: global_load_b32 {{.*}} glc
; CHECK: s_waitcnt vmcnt(0)
; CHECK-NEXT: buffer_gl1_inv
; CHECK-NEXT: buffer_gl0_inv
; CHECK-NOT: s_load
; CHECK: global_load_b32
define amdgpu_kernel void @acquire(ptr addrspace(1) %data, ptr addrspace(1) %flag) {
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("agent") acquire, align 4
  %value = load i32, ptr addrspace(1) %data
  store i32 %value, ptr addrspace(1) %flag
  ret void
}

; An update with no result is counted as a store.
; CHECK-LABEL: {{^}}update:
; CHECK: global_atomic_add_u32
; CHECK-NEXT: s_waitcnt_vscnt null, {{0x0|0}}
; CHECK-NEXT: buffer_gl1_inv
; CHECK-NEXT: buffer_gl0_inv
define amdgpu_kernel void @update(ptr addrspace(1) %counter) {
  %old = atomicrmw add ptr addrspace(1) %counter, i32 1 seq_cst
  ret void
}

; A work-group shares its first cache only in CU mode.
; CHECK-LABEL: {{^}}in_group:
; WGP: global_load_b32 {{.*}} glc
; WGP-NOT: buffer_gl1_inv
; WGP: buffer_gl0_inv
; CU-NOT: {{glc|buffer_gl}}
; CHECK: s_endpgm
define amdgpu_kernel void @in_group(ptr addrspace(1) %out, ptr addrspace(1) %flag) {
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("workgroup") acquire, align 4
  store i32 %seen, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}in_wave:
; CHECK-NOT: {{glc|buffer_gl|vscnt}}
; CHECK: s_endpgm
define amdgpu_kernel void @in_wave(ptr addrspace(1) %data, ptr addrspace(1) %flag) {
  store i32 7, ptr addrspace(1) %data
  fence syncscope("wavefront") seq_cst
  store i32 1, ptr addrspace(1) %flag
  ret void
}
