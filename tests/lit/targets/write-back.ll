; A write-back of the cache counts among the loads, but no wait may rely on its order.
; The copy makes the scheduler put the first use of %flag between the write-back and its wait.
; RUN: lathe run %s -mcpu=gfx942 --grid 1 --group 1 --buffer u32=10 --buffer u32:48 | FileCheck %s
; CHECK: arg0: 11

define amdgpu_kernel void @add(ptr addrspace(1) %sum, ptr addrspace(1) %input) {
  %array = alloca [24 x i32], align 16, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %input, i32 %id
  %rest = getelementptr i32, ptr addrspace(1) %input, i32 24
  store i32 10, ptr addrspace(1) %sum
  call void @llvm.memcpy(ptr addrspace(5) align 16 %array, ptr addrspace(1) align 16 %rest,
                         i32 96, i1 false)
  %next = getelementptr i32, ptr addrspace(1) %own, i32 8
  %value = load i32, ptr addrspace(1) %next
  %flag = load i32, ptr addrspace(1) %own
  %isOdd = trunc i32 %flag to i1
  %chosen = select i1 %isOdd, i32 %value, i32 1
  %old = atomicrmw add ptr addrspace(1) %sum, i32 %chosen syncscope("agent") release
  %byte = getelementptr i8, ptr addrspace(5) %array, i32 %id
  store volatile i8 1, ptr addrspace(5) %byte
  ret void
}
