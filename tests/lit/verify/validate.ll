; lathe-planted has a wrong rule, which is applied between right ones.
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: not lathe-planted opt -O2 --validate %s -o out.bc 2>&1 | FileCheck %s
; RUN: not lathe-planted compile -mcpu=gfx1100 --validate %s -o out.hsaco --fault-file kernel.ll 2>&1 \
; RUN:   | FileCheck %s
; CHECK: error: in function 'halve', the rule 'planted-halving', applied to '%{{[0-9]+}} = sdiv i32 {{.*}}, 2', in the pass 'combine' is wrong: memory differs
; CHECK: inputs:
; CHECK: lathe verify
; RUN: not ls out.bc && not ls out.hsaco

; RUN: not lathe verify lathe-fault.ll | FileCheck %s --check-prefix=AGAIN
; RUN: not lathe verify kernel.ll | FileCheck %s --check-prefix=AGAIN
; AGAIN: @src: refuted
; AGAIN: source:
; AGAIN: sdiv i32
; AGAIN: target:
; AGAIN: ashr i32

; RUN: lathe opt -O2 --validate %s -o out.bc 2>&1 | FileCheck %s --check-prefix=RIGHT
; RUN: lathe compile -mcpu=gfx1100 --validate %s -o out.hsaco 2>&1 | FileCheck %s --check-prefix=RIGHT
; RIGHT: lathe: passes that changed a function: {{[1-9][0-9]*}} proved

; Once it is inlined, the id has the kernel's bounds.
define internal i32 @id() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %id
}

define amdgpu_kernel void @inlines(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,64" {
  %id = call i32 @id()
  store i32 %id, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @halve(ptr addrspace(1) %out, i32 %x) {
  %a = add i32 %x, 0
  %b = or i32 %a, %a
  %c = sdiv i32 %b, 2
  %d = add i32 %c, 0
  %e = or i32 %d, %d
  store i32 %e, ptr addrspace(1) %out
  ret void
}
