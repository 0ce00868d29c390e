; RUN: lathe opt -passes=infer-address-spaces -verify-each -S %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @round_a_loop(
; CHECK: [[P:%[^ ]+]] = phi ptr addrspace(3)
; CHECK: store i32 0, ptr addrspace(3) [[P]]
; CHECK: icmp ne ptr addrspace(3)
define void @round_a_loop(ptr addrspace(3) %local) {
entry:
  %start = addrspacecast ptr addrspace(3) %local to ptr
  %end = getelementptr i32, ptr %start, i64 100
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  store i32 0, ptr %p
  %next = getelementptr i32, ptr %p, i64 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @either_space(
; CHECK: store i32 1, ptr addrspace(1)
; CHECK: store i32 2, ptr %either
define amdgpu_kernel void @either_space(ptr %argument, ptr addrspace(3) %local, i1 %c) {
  store i32 1, ptr %argument
  %flat = addrspacecast ptr addrspace(3) %local to ptr
  %either = select i1 %c, ptr %argument, ptr %flat
  store i32 2, ptr %either
  ret void
}

; The pointer that is stored stays flat, and a function's argument may point anywhere.
; CHECK-LABEL: @stored_pointer(
; CHECK: store ptr %flat, ptr %anywhere
define void @stored_pointer(ptr addrspace(3) %local, ptr %anywhere) {
  %flat = addrspacecast ptr addrspace(3) %local to ptr
  store ptr %flat, ptr %anywhere
  ret void
}
