; RUN: not lathe verify %s | FileCheck %s
; CHECK: @src: refuted: the target
; INPUT: 8589934592 -> src 33, tgt poison (right value: 33)
; POISON: the 64-bit lowering printed in reviews/count-trailing-zeros.txt asks whether the high half is 1, not whether the low half is 0.
define i32 @src(i64 %x) {
  %n = call i64 @llvm.cttz.i64(i64 %x, i1 true)
  %r = trunc i64 %n to i32
  ret i32 %r
}

define i32 @tgt(i64 %x) {
  %lo = trunc i64 %x to i32
  %up = lshr i64 %x, 32
  %hi = trunc i64 %up to i32
  %in.lo = call i32 @llvm.cttz.i32(i32 %lo, i1 true)
  %in.hi = call i32 @llvm.cttz.i32(i32 %hi, i1 true)
  %past = add i32 %in.hi, 32
  %use.hi = icmp eq i32 %hi, 1
  %r = select i1 %use.hi, i32 %past, i32 %in.lo
  ret i32 %r
}
