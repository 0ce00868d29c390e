; RUN: not lathe verify %s | FileCheck %s
; CHECK: @src: refuted: the target
; INPUT: 1 -> src 7, tgt 31 (right value: 7)
; The helper printed in reviews/count-trailing-zeros.txt widens a byte, counts, and truncates: 24 too many.
define i8 @src(i8 %x) {
  %r = call i8 @llvm.ctlz.i8(i8 %x, i1 true)
  ret i8 %r
}

define i8 @tgt(i8 %x) {
  %w = zext i8 %x to i32
  %n = call i32 @llvm.ctlz.i32(i32 %w, i1 true)
  %r = trunc i32 %n to i8
  ret i8 %r
}
