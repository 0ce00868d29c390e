; Buffer intrinsics in a compute shader. The input has three words, so the fourth lane reads zero,
; and even and odd lanes store through different resources.
; DEFINE: %{run} = --grid 4 --group 4 --table 0,16,32 --buffer u32=10,20,30 --buffer u32:4 --buffer u32:4
; RUN: lathe run %s %{run} -mcpu=tahiti | FileCheck %s
; RUN: lathe run %s %{run} -mcpu=gfx900 | FileCheck %s
; RUN: lathe run %s %{run} -mcpu=gfx1100 | FileCheck %s
; CHECK-NOT: arg
; CHECK: arg1: 11 21 31{{$}}
; CHECK-NEXT: arg2: 20 0 60 0{{$}}
; CHECK-NEXT: arg3: 0 40 0 0{{$}}

target triple = "amdgcn-mesa-mesa3d"

define amdgpu_cs void @main(ptr addrspace(6) inreg %table, i32 %item) {
  %input = load <4 x i32>, ptr addrspace(6) %table
  %offset = shl i32 %item, 2
  %loaded = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %offset, i32 0, i32 0)
  %old = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 1, <4 x i32> %input, i32 %offset, i32 0, i32 0)
  %sum = add i32 %loaded, %old
  %odd = and i32 %item, 1
  %index = add i32 %odd, 1
  %slot = getelementptr <4 x i32>, ptr addrspace(6) %table, i32 %index
  %output = load <4 x i32>, ptr addrspace(6) %slot
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %sum, <4 x i32> %output, i32 %offset, i32 0, i32 0)
  ret void
}
