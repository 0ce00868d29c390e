; A function saves the registers that it changes only if a caller may be using them.
; RUN: lathe compile -mcpu=gfx1100 %s | FileCheck %s

; CHECK-LABEL: {{^}}visible:
; CHECK: scratch_store_b32 off, v40
define void @visible() {
  call void asm sideeffect "v_mov_b32 v40, 0", "~{v40}"()
  ret void
}

; CHECK-LABEL: {{^}}unneeded:
; CHECK-NOT: scratch_
; CHECK-LABEL: {{^}}needed:
; CHECK: scratch_store_b32 off, v40
define internal void @unneeded() noinline {
  call void asm sideeffect "v_mov_b32 v40, 0", "~{v40}"()
  ret void
}

define internal void @needed() noinline {
  call void asm sideeffect "v_mov_b32 v40, 0", "~{v40}"()
  ret void
}

define amdgpu_kernel void @keeps_nothing() {
  call void @unneeded()
  ret void
}

define amdgpu_kernel void @keeps_a_value(ptr addrspace(1) %p) {
  %value = load volatile i32, ptr addrspace(1) %p
  call void @needed()
  store volatile i32 %value, ptr addrspace(1) %p
  ret void
}
