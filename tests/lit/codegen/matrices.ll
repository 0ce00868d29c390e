; Three kinds of WMMA accumulate in a loop. Each element of A is 2 and each of B is 3, so each turn
; adds 96. With 40 registers, the accumulators are spilled.
; DEFINE: %{run} = lathe run -mcpu=gfx1100 -verify-machineinstrs --grid 32 --group 32 \
; DEFINE:   --buffer f32:8 --buffer i32:8 --buffer f16:1 --arg u32=3
; RUN: %{run} %s -O0 | FileCheck %s
; RUN: %{run} %s -O2 | FileCheck %s
; RUN: sed 's/vgpr"="256/vgpr"="40/' %s | %{run} | FileCheck %s
; CHECK: arg0: 289 290 291 292 293 294 295 296
; CHECK: arg1: -288 -288 -288 -288 -288 -288 -288 -288
; CHECK: arg2: 288
define amdgpu_kernel void @test(ptr addrspace(1) %floats, ptr addrspace(1) %words,
                                ptr addrspace(1) %halves, i32 %turns) "amdgpu-num-vgpr"="256" {
entry:
  br label %loop
loop:
  %turn = phi i32 [ 1, %entry ], [ %next, %loop ]
  %f = phi <8 x float> [ <float 1.0, float 2.0, float 3.0, float 4.0, float 5.0, float 6.0,
                          float 7.0, float 8.0>, %entry ], [ %f.new, %loop ]
  %w = phi <8 x i32> [ zeroinitializer, %entry ], [ %w.new, %loop ]
  %h = phi <16 x half> [ zeroinitializer, %entry ], [ %h.new, %loop ]
  %f.new = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.bf16(
      <16 x i16> splat (i16 u0x4000), <16 x i16> splat (i16 u0x4040), <8 x float> %f)
  %w.new = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8(
      i1 true, <4 x i32> splat (i32 u0xfefefefe), i1 false, <4 x i32> splat (i32 u0x03030303),
      <8 x i32> %w, i1 false)
  %h.new = call <16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16(
      <16 x half> splat (half 2.0), <16 x half> splat (half 3.0), <16 x half> %h, i1 true)
  %next = add i32 %turn, 1
  %again = icmp ult i32 %turn, %turns
  br i1 %again, label %loop, label %done
done:
  store <8 x float> %f.new, ptr addrspace(1) %floats
  store <8 x i32> %w.new, ptr addrspace(1) %words
  %last = extractelement <16 x half> %h.new, i32 15
  store half %last, ptr addrspace(1) %halves
  ret void
}
