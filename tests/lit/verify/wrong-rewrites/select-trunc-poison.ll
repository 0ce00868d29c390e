; RUN: not lathe verify %s | FileCheck %s
; CHECK: @src: refuted: the target
; INPUT: 9, 1 -> src 1, tgt poison (right value: 1)
; POISON: 1 does not survive a signed round trip through i1, so %odd is poison; the select ignores it, the or does not.
define i1 @src(i32 noundef %n, i16 noundef range(i16 0, 2) %bit) {
  %big = icmp ugt i32 %n, 7
  %odd = trunc nsw i16 %bit to i1
  %r = select i1 %big, i1 true, i1 %odd
  ret i1 %r
}

define i1 @tgt(i32 noundef %n, i16 noundef range(i16 0, 2) %bit) {
  %big = icmp ugt i32 %n, 7
  %odd = trunc nsw i16 %bit to i1
  %r = or i1 %big, %odd
  ret i1 %r
}
