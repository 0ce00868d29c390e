; RUN: not lathe verify %s | FileCheck %s
; CHECK: @src: refuted: the target
; INPUT: 4660 -> src 591396864, tgt 591401524 (right value: 591396864)
; A right funnel shift with a zero low half is turned into a left shift. Lane 0's amount, 48,
; is 0 modulo 16, so that lane must give the low half (0); the shift gives the high half.
define i32 @src(i16 %x) {
  %a = insertelement <2 x i16> zeroinitializer, i16 %x, i32 0
  %hi = insertelement <2 x i16> %a, i16 %x, i32 1
  %r = call <2 x i16> @llvm.fshr.v2i16(<2 x i16> %hi, <2 x i16> zeroinitializer, <2 x i16> <i16 48, i16 12>)
  %p = bitcast <2 x i16> %r to i32
  ret i32 %p
}

define i32 @tgt(i16 %x) {
  %a = insertelement <2 x i16> zeroinitializer, i16 %x, i32 0
  %hi = insertelement <2 x i16> %a, i16 %x, i32 1
  %r = shl <2 x i16> %hi, <i16 0, i16 4>
  %p = bitcast <2 x i16> %r to i32
  ret i32 %p
}
