; RUN: lathe compile -mcpu=gfx1100 --print-after=known-loads %s -o /dev/null 2>&1 | FileCheck %s

@indices = addrspace(4) constant [2 x i32] [i32 0, i32 2]
@table = addrspace(4) constant [3 x i16] [i16 5, i16 6, i16 7]
@replaceable = weak addrspace(4) constant i16 8

; CHECK-LABEL: kernel @k(
; CHECK: store i16 7,
; CHECK: store i16 64,
; CHECK: store i16 0,
; CHECK: load i16 @
define amdgpu_kernel void @k(ptr addrspace(1) %out) "uniform-work-group-size"="true"
    !reqd_work_group_size !{i32 64, i32 1, i32 1} {
  %index = load i32, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @indices, i32 1)
  %entry = getelementptr i16, ptr addrspace(4) @table, i32 %index
  %fromTable = load i16, ptr addrspace(4) %entry
  store volatile i16 %fromTable, ptr addrspace(1) %out
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %sizeField = getelementptr i8, ptr addrspace(4) %hidden, i32 12
  %size = load i16, ptr addrspace(4) %sizeField
  store volatile i16 %size, ptr addrspace(1) %out
  %remainderField = getelementptr i8, ptr addrspace(4) %hidden, i32 18
  %remainder = load i16, ptr addrspace(4) %remainderField
  store volatile i16 %remainder, ptr addrspace(1) %out
  %unknown = load i16, ptr addrspace(4) @replaceable
  store volatile i16 %unknown, ptr addrspace(1) %out
  ret void
}
