; Once the counter is known to be 0, nothing uses the phi, and then nothing uses the sum either.
; RUN: lathe compile %s -mcpu=gfx1100 -verify-machineinstrs | FileCheck %s
; CHECK-NOT: s_cbranch
; CHECK: s_endpgm
define amdgpu_kernel void @f() {
entry:
  br label %loop
loop:
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  %never = icmp slt i129 1, 1
  %below = icmp slt i32 %turn, 2
  %again = and i1 %never, %below
  %step = zext i1 %again to i32
  %next = add i32 %turn, %step
  br i1 %again, label %loop, label %done
done:
  ret void
}
