; Names stay names in assembly and metadata, and every kind of variable finds its section.
; RUN: %{python} %S/Inputs/against_llvm.py %s

; RUN: lathe compile %s -mcpu=gfx1100 -o %t.hsaco
; RUN: lathe compile %s -mcpu=gfx1100 -o %t.o && ld.lld -shared %t.o -o %t.linked
; DEFINE: %{launch} = --kernel 'a "b" \c; #d: é' --grid 1 --group 1 --buffer u32:1 --arg u32=2
; RUN: lathe run %t.hsaco %{launch} | FileCheck %s
; RUN: lathe run %t.linked %{launch} | FileCheck %s
; CHECK: arg0: 437
target triple = "amdgcn-amd-amdhsa"

@v0 = protected addrspace(4) constant [3 x i32] [i32 10, i32 20, i32 30]
@"x\0A.text" = protected addrspace(1) global [2 x i32] [i32 0, i32 400]
@"1+1" = protected addrspace(1) global [100 x i32] zeroinitializer
@0 = internal addrspace(1) global i32 7
@pointers = protected addrspace(1) global [2 x ptr addrspace(1)] [
  ptr addrspace(1) @0, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @"x\0A.text", i64 4)]

define protected amdgpu_kernel void @"a \22b\22 \5Cc; #d: \C3\A9"(ptr addrspace(1) %"out: [", i32 %"- i") {
  %entry = getelementptr i32, ptr addrspace(4) @v0, i32 %"- i"
  %thirty = load i32, ptr addrspace(4) %entry
  %zero = load volatile i32, ptr addrspace(1) @"1+1"
  %first = load volatile ptr addrspace(1), ptr addrspace(1) @pointers
  %second = load volatile ptr addrspace(1), ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @pointers, i64 8)
  %seven = load i32, ptr addrspace(1) %first
  %hundreds = load i32, ptr addrspace(1) %second
  %a = add i32 %thirty, %zero
  %b = add i32 %seven, %hundreds
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %"out: ["
  ret void
}

define protected amdgpu_kernel void @true(i32 %null, i32 %"12") {
  ret void
}

define protected amdgpu_kernel void @s_endpgm() {
  ret void
}
