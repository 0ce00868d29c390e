; On RDNA2, unlike RDNA3, an atomic and a load may share a clause, and llc-22 makes use of that.
; RUN: llc %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -o - | FileCheck %s --check-prefix=CODE
; RUN: llc %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -filetype=obj -o %t.o
; RUN: ld.lld -shared %t.o -o %t.hsaco
; RUN: lathe run %t.hsaco --grid 1 --group 1 --buffer u32=1,2,3 | FileCheck %s

; CODE: s_clause
; CODE-NEXT: global_atomic_add
; CODE-NEXT: global_load_dword
; CHECK: arg0: 6 2 2
define amdgpu_kernel void @k(ptr addrspace(1) %data) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr i32, ptr addrspace(1) %data, i32 %item
  %second = getelementptr i32, ptr addrspace(1) %first, i32 1
  %third = getelementptr i32, ptr addrspace(1) %first, i32 2
  atomicrmw add ptr addrspace(1) %first, i32 5 syncscope("wavefront") monotonic
  %value = load i32, ptr addrspace(1) %second
  store i32 %value, ptr addrspace(1) %third
  ret void
}
