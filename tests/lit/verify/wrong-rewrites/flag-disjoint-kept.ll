; RUN: not lathe verify %s | FileCheck %s
; CHECK: @src: refuted: the target
; INPUT: 48 -> src 243, tgt poison (right value: 243)
; POISON: with the mask gone, 48 and 243 share bits 4 and 5, so "or disjoint" is poison.
define i16 @src(i16 %v) {
  %field = and i16 %v, -244
  %r = or disjoint i16 %field, 243
  ret i16 %r
}

define i16 @tgt(i16 %v) {
  %r = or disjoint i16 %v, 243
  ret i16 %r
}
