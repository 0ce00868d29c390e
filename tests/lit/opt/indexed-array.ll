; A short array with a run-time index needs no scratch memory.
; RUN: lathe compile -mcpu=gfx1100 -verify-machineinstrs %s | FileCheck %s
; RUN: lathe run -mcpu=gfx1100 %s --grid 4 --group 4 --buffer i32:4 | FileCheck %s --check-prefix=VALUES
; CHECK-NOT: scratch_
; CHECK: .amdhsa_private_segment_fixed_size 0
; VALUES: arg0: 20 -1 20 10

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %array = alloca [4 x i32], align 16, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store <4 x i32> <i32 10, i32 20, i32 30, i32 40>, ptr addrspace(5) %array
  %own = getelementptr i32, ptr addrspace(5) %array, i32 %id
  store i32 -1, ptr addrspace(5) %own
  %isLast = icmp eq i32 %id, 3
  %index = select i1 %isLast, i32 0, i32 1
  %other = getelementptr i32, ptr addrspace(5) %array, i32 %index
  %value = load i32, ptr addrspace(5) %other
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %place
  ret void
}
