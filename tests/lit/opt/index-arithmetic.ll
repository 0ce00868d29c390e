; On a GPU, 64-bit arithmetic that fits in 32 bits is done there.
; RUN: lathe opt -passes=instcombine -verify-each -S %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @fits(
; CHECK: mul {{.*}}i32
; CHECK: urem i32
define amdgpu_kernel void @fits(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = zext i32 %id to i64
  %scaled = mul i64 %wide, 1000
  %index = urem i64 %scaled, 77
  %p = getelementptr i8, ptr addrspace(1) %out, i64 %index
  store i8 1, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @does_not_fit(
; CHECK: mul {{.*}}i64
define amdgpu_kernel void @does_not_fit(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workgroup.id.x()
  %wide = zext i32 %id to i64
  %index = mul i64 %wide, 1000
  %p = getelementptr i8, ptr addrspace(1) %out, i64 %index
  store i8 1, ptr addrspace(1) %p
  ret void
}
