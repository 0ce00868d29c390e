; Neighbouring accesses become wide ones, also out of a loop's rounds and a row of equal guards.
; RUN: lathe compile -mcpu=gfx1100 -verify-machineinstrs %s | FileCheck %s
; DEFINE: %{run} = lathe run -mcpu=gfx1100 %s --grid 4 --group 4 --check --random 1 --quiet
; RUN: %{run} --kernel sum --buffer i32:4 --buffer i32:2000 --arg i32=5
; RUN: %{run} --kernel guarded --buffer i32:4 --buffer i32:16
; RUN: %{run} --kernel in_place --buffer i32:4

; CHECK-LABEL: sum:
; CHECK: global_load_b128
; CHECK-NOT: global_load_b32
; CHECK: s_cbranch
; CHECK: s_endpgm
define amdgpu_kernel void @sum(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %first) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %added, %loop ]
  %row = add nsw i32 %first, %i
  %index = add nsw i32 %row, %id
  %p = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %index
  %x = load i32, ptr addrspace(1) %p
  %added = add i32 %total, %x
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1024
  br i1 %more, label %loop, label %done
done:
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %added, ptr addrspace(1) %place
  ret void
}

; CHECK-LABEL: guarded:
; CHECK: global_load_b64
; CHECK-NOT: global_load
; CHECK: s_endpgm
define amdgpu_kernel void @guarded(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ugt i32 %id, 1
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %id
  br i1 %inside, label %first, label %between
first:
  %x = load i32, ptr addrspace(1) %p
  br label %between
between:
  %a = phi i32 [ %x, %first ], [ 3, %entry ]
  %q = getelementptr i32, ptr addrspace(1) %p, i32 1
  br i1 %inside, label %second, label %done
second:
  %y = load i32, ptr addrspace(1) %q
  br label %done
done:
  %b = phi i32 [ 10, %between ], [ %y, %second ]
  %difference = sub i32 %a, %b
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %difference, ptr addrspace(1) %place
  ret void
}

; The last load must see the first store, although both have neighbours to join.
define amdgpu_kernel void @in_place(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %isFirst = icmp eq i32 %id, 0
  br i1 %isFirst, label %work, label %done
work:
  %at2 = getelementptr i8, ptr addrspace(1) %p, i32 2
  %at4 = getelementptr i8, ptr addrspace(1) %p, i32 4
  %at8 = getelementptr i8, ptr addrspace(1) %p, i32 8
  store i32 305419896, ptr addrspace(1) %at4
  %a = load i16, ptr addrspace(1) %at2
  store i32 7, ptr addrspace(1) %at8
  %b = load i16, ptr addrspace(1) %at4
  %sum = add i16 %a, %b
  store i16 %sum, ptr addrspace(1) %p
  br label %done
done:
  ret void
}
