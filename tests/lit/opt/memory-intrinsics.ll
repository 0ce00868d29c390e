; DEFINE: %{run} = lathe run -mcpu=gfx1100 -verify-machineinstrs %s --grid 1 --group 1 --check \
; DEFINE:   --random 1 --quiet --buffer u8:700
; RUN: %{run} --kernel move --arg u32=3 --arg u32=9 --arg u32=45
; RUN: %{run} --kernel move --arg u32=9 --arg u32=3 --arg u32=45
; RUN: %{run} --kernel move --arg u32=9 --arg u32=3 --arg u32=0
; RUN: %{run} --kernel known --arg u8=171
; RUN: %{run} --kernel known --arg u8=171 -O0
; RUN: %{run} --kernel apart --arg u32=45 -mcpu=gfx600

; This needs no flat pointers, which gfx600 lacks.
define amdgpu_kernel void @apart(ptr addrspace(1) %data, i32 %bytes) {
  %own = alloca [64 x i8], addrspace(5)
  %far = getelementptr i8, ptr addrspace(1) %data, i32 350
  call void @llvm.memmove(ptr addrspace(5) %own, ptr addrspace(1) %data, i32 %bytes, i1 false)
  call void @llvm.memmove(ptr addrspace(1) %far, ptr addrspace(5) %own, i32 %bytes, i1 false)
  ret void
}

define amdgpu_kernel void @move(ptr addrspace(1) %data, i32 %to, i32 %from, i32 %bytes) {
  %destination = getelementptr i8, ptr addrspace(1) %data, i32 %to
  %source = getelementptr i8, ptr addrspace(1) %data, i32 %from
  call void @llvm.memmove(ptr addrspace(1) %destination, ptr addrspace(1) %source, i32 %bytes, i1 false)
  ret void
}

define amdgpu_kernel void @known(ptr addrspace(1) %data, i8 %byte) {
  %near = getelementptr i8, ptr addrspace(1) %data, i32 5
  %far = getelementptr i8, ptr addrspace(1) %data, i32 350
  call void @llvm.memmove(ptr addrspace(1) %near, ptr addrspace(1) %data, i64 31, i1 false)
  call void @llvm.memcpy(ptr addrspace(1) %far, ptr addrspace(1) %data, i64 301, i1 false)
  call void @llvm.memset(ptr addrspace(1) %near, i8 %byte, i64 15, i1 false)
  ret void
}
