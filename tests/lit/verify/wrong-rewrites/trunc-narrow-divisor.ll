; RUN: not lathe verify %s | FileCheck %s
; CHECK: @src: refuted: the target
; INPUT: 200, 512 -> src 7, tgt undefined (right value: 7)
; POISON: %d < 100 holds only in the block that uses the quotient; the division runs before the branch, and 512 narrowed to i8 is 0, so tgt divides by zero.
define i8 @src(i8 %n, i32 %d) {
entry:
  %wide = zext i8 %n to i32
  %q = udiv i32 %wide, %d
  %small = icmp ult i32 %d, 100
  br i1 %small, label %use, label %skip
use:
  %r = trunc i32 %q to i8
  ret i8 %r
skip:
  ret i8 7
}

define i8 @tgt(i8 %n, i32 %d) {
entry:
  %narrow = trunc i32 %d to i8
  %q = udiv i8 %n, %narrow
  %small = icmp ult i32 %d, 100
  br i1 %small, label %use, label %skip
use:
  ret i8 %q
skip:
  ret i8 7
}
