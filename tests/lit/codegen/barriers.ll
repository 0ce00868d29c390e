; Each group of four waves sums its 128 ids through a tree in local memory.
; DEFINE: %{run} = lathe run %s -mcpu=gfx1100 -verify-machineinstrs --grid 256 --group 128 \
; DEFINE:   --buffer u32:2
; RUN: %{run} -O0 | FileCheck %s
; RUN: %{run} -O2 | FileCheck %s
; RUN: %{run} -O2 -mattr=+cumode | FileCheck %s
; CHECK: arg0: 8128 24512
@sums = internal addrspace(3) global [128 x i32] poison

define amdgpu_kernel void @test(ptr addrspace(1) %out) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = shl i32 %group, 7
  %id = add i32 %first, %item
  %own = getelementptr i32, ptr addrspace(3) @sums, i32 %item
  store i32 %id, ptr addrspace(3) %own
  br label %level
level:
  %stride = phi i32 [ 64, %entry ], [ %half, %latch ]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %works = icmp ult i32 %item, %stride
  br i1 %works, label %add, label %latch
add:
  %other = getelementptr i32, ptr addrspace(3) %own, i32 %stride
  %left = load i32, ptr addrspace(3) %own
  %right = load i32, ptr addrspace(3) %other
  %sum = add i32 %left, %right
  store i32 %sum, ptr addrspace(3) %own
  br label %latch
latch:
  %half = lshr i32 %stride, 1
  %again = icmp ne i32 %half, 0
  br i1 %again, label %level, label %summed
summed:
  %leads = icmp eq i32 %item, 0
  br i1 %leads, label %report, label %done
report:
  %total = load i32, ptr addrspace(3) @sums
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %group
  store i32 %total, ptr addrspace(1) %place
  br label %done
done:
  ret void
}
