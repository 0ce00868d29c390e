; A buffer resource is a value like any other: it goes through memory, and may differ between lanes.
; RUN: %{each-gpu} lathe run %s --grid 2 --group 2 --buffer u32=1,2 --buffer u32=3,4 --buffer u32:4 --arg u32=1 > %t
; RUN: FileCheck %s --implicit-check-not='arg{{[01]}}: {{[13] [24]}}' < %t
; CHECK: arg0: 1 9
; CHECK: arg1: 3 9

; RUN: sed 's/ptr addrspace(1) %%spare$/ptr addrspace(8) %%first/' %s | not lathe compile -mcpu=gfx900 2>&1 | FileCheck %s --check-prefix=ADDRESS
; ADDRESS: only the buffer intrinsics can use a buffer resource

define amdgpu_kernel void @chosen(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %spare, i32 %which) {
  %first = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %a, i16 0, i64 8, i32 u0x31027000)
  %second = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %b, i16 0, i64 8, i32 u0x31027000)
  store volatile ptr addrspace(8) %second, ptr addrspace(1) %spare
  %again = load volatile ptr addrspace(8), ptr addrspace(1) %spare
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %takes = icmp eq i32 %lane, %which
  %r = select i1 %takes, ptr addrspace(8) %first, ptr addrspace(8) %again
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 9, ptr addrspace(8) %r, i32 4, i32 0, i32 0)
  ret void
}
