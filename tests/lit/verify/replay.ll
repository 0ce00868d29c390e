; A counterexample runs in the interpreter too, where that can show the difference.
; RUN: not lathe verify --json %s | FileCheck %s

; CHECK: "function":"src.lanes",{{.*}}"interpreted":true
define <2 x i8> @src.lanes(<2 x i8> %x) {
  %r = sdiv <2 x i8> %x, <i8 1, i8 2>
  ret <2 x i8> %r
}
define <2 x i8> @tgt.lanes(<2 x i8> %x) {
  %r = ashr <2 x i8> %x, <i8 0, i8 1>
  ret <2 x i8> %r
}

; CHECK: "function":"src.division",{{.*}}"interpreted":true
define i8 @src.division(i8 noundef %x) {
  ret i8 1
}
define i8 @tgt.division(i8 noundef %x) {
  %r = udiv i8 %x, %x
  ret i8 %r
}

; CHECK: "function":"src.memory",{{.*}}"interpreted":true
define void @src.memory(ptr %p) {
  %x = load i8, ptr %p
  %y = and i8 %x, 254
  store i8 %y, ptr %p
  ret void
}
define void @tgt.memory(ptr %p) {
  ret void
}

; The interpreter knows no function that is only declared.
; CHECK: "function":"src.event",{{.*}}"interpreted":false,{{.*}}"verdict":"refuted"
define void @src.event() {
  call void @event(i8 1)
  ret void
}
define void @tgt.event() {
  call void @event(i8 2)
  ret void
}

declare void @event(i8)
