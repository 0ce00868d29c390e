; RUN: lathe opt -passes=gvn,dce -verify-each -S %s | FileCheck %s

declare void @unknown()

; CHECK-LABEL: @commuted(
; CHECK-NEXT: %a = add i32 %x, %y
; CHECK-NEXT: mul i32 %a, %a
define i32 @commuted(i32 %x, i32 %y) {
  %a = add nsw i32 %x, %y
  %b = add i32 %y, %x
  %r = mul i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: @past_other_bytes(
; CHECK-NOT: store i32 0
; CHECK: ret i32 %x
define i32 @past_other_bytes(ptr %p, ptr noalias %apart, i32 %x, i1 %c) {
  store i32 0, ptr %p
  store i32 %x, ptr %p
  %next = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %next
  br i1 %c, label %write, label %done
write:
  store i32 2, ptr %apart
  br label %done
done:
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @may_be_written(
; CHECK: store i32 1
; CHECK-COUNT-3: load i32
define i32 @may_be_written(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %inside = getelementptr i8, ptr %p, i64 3
  store i8 0, ptr %inside
  %a = load i32, ptr %p
  store i32 2, ptr %q
  %b = load i32, ptr %p
  call void @unknown()
  %c = load i32, ptr %p
  %ab = add i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}

; CHECK-LABEL: @written_in_the_last_round(
; CHECK: loop:
; CHECK-NEXT: load
define void @written_in_the_last_round(ptr %p) {
  store i32 0, ptr %p
  br label %loop
loop:
  %x = load i32, ptr %p
  %next = add i32 %x, 1
  store i32 %next, ptr %p
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Only the first load promised a range.
; CHECK-LABEL: @range_is_dropped(
; CHECK-NEXT: load i32, ptr %p, align 4{{$}}
define i32 @range_is_dropped(ptr %p, i1 %c) {
  %a = load i32, ptr %p, !range !{i32 0, i32 4}
  %b = load i32, ptr %p
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}
