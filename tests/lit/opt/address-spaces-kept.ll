; What `lathe opt` writes back must suit the address spaces that it has inferred.
; RUN: lathe opt -O2 -S %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

@shared = addrspace(3) global i32 poison

; CHECK-LABEL: @blocks(
; CHECK: call void @llvm.memset.p3.i64(ptr addrspace(3) %local,
; CHECK: call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %global, ptr addrspace(3) %local,
define void @blocks(ptr addrspace(1) %global, ptr addrspace(3) %local, i64 %bytes) {
  %to = addrspacecast ptr addrspace(1) %global to ptr
  %from = addrspacecast ptr addrspace(3) %local to ptr
  call void @llvm.memset.p0.i64(ptr nonnull %from, i8 1, i64 %bytes, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 false)
  ret void
}

; CHECK-LABEL: @constant_expression(
; CHECK: store i32 7, ptr %either
define void @constant_expression(i1 %which, ptr addrspace(1) %global) {
  %flat = addrspacecast ptr addrspace(1) %global to ptr
  %either = select i1 %which, ptr %flat, ptr addrspacecast (ptr addrspace(3) @shared to ptr)
  store i32 7, ptr %either
  ret void
}
