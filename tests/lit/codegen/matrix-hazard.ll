; A product that is a factor of the next one needs another vector instruction in between, also where
; a branch parts the two. The emulator would stop at the hazard.
; RUN: lathe run %s -mcpu=gfx1100 --grid 32 --group 32 --buffer u32:256 --arg u32=1 | FileCheck %s
; RUN: lathe run %s -mcpu=gfx1100 --grid 32 --group 32 --buffer u32:256 --arg u32=0 | FileCheck %s
; CHECK: arg0: 0 0 0 0
; RUN: lathe compile %s -mcpu=gfx1100 | grep v_nop

; An accumulator needs none.
; RUN: sed 's/shufflevector <8 x i32> %%first/shufflevector <8 x i32> %%start/' %s \
; RUN:   | lathe compile -mcpu=gfx1100 | not grep v_nop

define amdgpu_kernel void @square_twice(ptr addrspace(1) %matrix, i32 %waits) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr <8 x i32>, ptr addrspace(1) %matrix, i32 %item
  %start = load <8 x i32>, ptr addrspace(1) %row
  %a = shufflevector <8 x i32> %start, <8 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %first = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8(
      i1 false, <4 x i32> %a, i1 false, <4 x i32> %a, <8 x i32> %start, i1 false)
  %skips = icmp eq i32 %waits, 0
  br i1 %skips, label %again, label %wait
wait:
  call void @llvm.amdgcn.s.barrier()
  br label %again
again:
  %b = shufflevector <8 x i32> %first, <8 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %second = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8(
      i1 false, <4 x i32> %b, i1 false, <4 x i32> %b, <8 x i32> %first, i1 false)
  store <8 x i32> %second, ptr addrspace(1) %row
  ret void
}
