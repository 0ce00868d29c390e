; RUN: not lathe verify %s | FileCheck %s
; CHECK: @src: refuted: the target
; INPUT: 200 -> src 25, tgt 9 (right value: 25)
; The select's condition (%next < 16) describes the last iteration only. It is wrongly applied to
; the value the phi carried in from the iteration before, so the phi's high bits are taken as zero.
define i32 @src(i32 %seed) {
entry:
  br label %loop
loop:
  %cur = phi i32 [ 0, %entry ], [ %next, %loop ]
  %feed = phi i32 [ %seed, %entry ], [ 0, %loop ]
  %half = lshr i32 %cur, 1
  %next = or i32 %half, %feed
  %again = icmp ugt i32 %next, 20
  br i1 %again, label %loop, label %done
done:
  %tiny = icmp ult i32 %next, 16
  %r = select i1 %tiny, i32 %cur, i32 -1
  ret i32 %r
}

define i32 @tgt(i32 %seed) {
entry:
  br label %loop
loop:
  %cur = phi i32 [ 0, %entry ], [ %next, %loop ]
  %feed = phi i32 [ %seed, %entry ], [ 0, %loop ]
  %half = lshr i32 %cur, 1
  %next = or i32 %half, %feed
  %again = icmp ugt i32 %next, 20
  br i1 %again, label %loop, label %done
done:
  %tiny = icmp ult i32 %next, 16
  %low = and i32 %cur, 15
  %r = select i1 %tiny, i32 %low, i32 -1
  ret i32 %r
}
