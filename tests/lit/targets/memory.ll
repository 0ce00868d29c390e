; Each kind of memory on each GPU, in groups of several waves, against the interpreter.
; DEFINE: %{run} = lathe run %s --check --quiet --random 1 --grid 130 --group 130 --buffer u32:1040 --buffer u32:1040
; RUN: %{each-gpu} %{run} --kernel unaligned
; RUN: %{each-gpu} %{run} --kernel atomics

target datalayout = "A5"

@shared = internal addrspace(3) global [130 x [8 x i32]] poison, align 16

define amdgpu_kernel void @unaligned(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %frame = alloca [48 x i8], align 4, addrspace(5)
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %skew = and i32 %item, 3
  %row = mul i32 %item, 32
  %offset = add i32 %row, %skew
  %source = getelementptr i8, ptr addrspace(1) %in, i32 %offset
  %words = load <7 x i32>, ptr addrspace(1) %source, align 1
  %private = getelementptr i8, ptr addrspace(5) %frame, i32 %skew
  store volatile <7 x i32> %words, ptr addrspace(5) %private, align 1
  %three = load volatile <3 x i64>, ptr addrspace(5) %private, align 1
  %local = getelementptr i8, ptr addrspace(3) @shared, i32 %row
  store <3 x i64> %three, ptr addrspace(3) %local, align 16
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %mirror = sub i32 4130, %row
  %far = getelementptr i8, ptr addrspace(3) @shared, i32 %mirror
  %halves = load <5 x i32>, ptr addrspace(3) %far, align 2
  %place = getelementptr i8, ptr addrspace(1) %out, i32 %row
  store <5 x i32> %halves, ptr addrspace(1) %place, align 4
  ret void
}

define amdgpu_kernel void @atomics(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr [4 x i64], ptr addrspace(1) %in, i32 %item
  %old = atomicrmw add ptr addrspace(1) %own, i64 u0xffffffffff syncscope("agent") seq_cst
  %nand = atomicrmw nand ptr addrspace(1) %own, i64 %old syncscope("agent") monotonic
  %local = getelementptr [8 x i32], ptr addrspace(3) @shared, i32 %item
  store volatile i32 %item, ptr addrspace(3) %local
  %pair = cmpxchg ptr addrspace(3) %local, i32 7, i32 1065353216 monotonic monotonic
  %sum = atomicrmw fadd ptr addrspace(3) %local, float 2.0 monotonic
  %now = load volatile i32, ptr addrspace(3) %local
  %place = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %item
  store i64 %nand, ptr addrspace(1) %place
  %next = getelementptr i64, ptr addrspace(1) %place, i32 1
  store float %sum, ptr addrspace(1) %next
  %last = getelementptr i64, ptr addrspace(1) %place, i32 2
  store i32 %now, ptr addrspace(1) %last
  ret void
}
