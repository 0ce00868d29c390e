; RUN: lathe opt -passes=instcombine -verify-each -S %s | FileCheck %s

; CHECK-LABEL: @three_inputs(
; CHECK-NEXT: xor i8
; CHECK-NEXT: and i8
; CHECK-NEXT: ret
define i8 @three_inputs(i8 %a, i8 %b, i8 %c) {
  %ac = and i8 %a, %c
  %either = or i8 %a, %b
  %both = and i8 %ac, %b
  %some = and i8 %either, %c
  %r = xor i8 %some, %both
  ret i8 %r
}

; CHECK-LABEL: @sum_of_conditions(
; CHECK-NEXT: xor i1
; CHECK-NEXT: ret
define i1 @sum_of_conditions(i1 %a, i1 %b) {
  %x = zext i1 %a to i32
  %y = zext i1 %b to i32
  %sum = add i32 %x, %y
  %r = icmp eq i32 %sum, 1
  ret i1 %r
}

; %b may be poison where %a hides it.
; CHECK-LABEL: @hidden_poison(
; CHECK-NOT: or i1
; CHECK: select
define i1 @hidden_poison(i1 %a, i1 %b) {
  %inner = select i1 %b, i8 5, i8 9
  %outer = select i1 %a, i8 3, i8 %inner
  %r = icmp ult i8 %outer, 7
  ret i1 %r
}
