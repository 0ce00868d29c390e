; RUN: lathe opt -passes=instcombine -verify-each -S %s | FileCheck %s

declare void @keep(i1)
declare void @keep32(i32)

; CHECK-LABEL: @assumed(
; CHECK: @keep(i1 %before)
; CHECK: @llvm.assume(i1 %small)
; CHECK: @keep(i1 true)
define void @assumed(i32 %x) {
  %before = icmp ult i32 %x, 20
  call void @keep(i1 %before)
  %small = icmp ult i32 %x, 10
  call void @llvm.assume(i1 %small)
  %after = icmp ult i32 %x, 20
  call void @keep(i1 %after)
  ret void
}

; CHECK-LABEL: @switched(
; CHECK: three:
; CHECK-NEXT: ret i32 4
; CHECK: other:
; CHECK-NEXT: @keep(i1 false)
define i32 @switched(i32 %x) {
  switch i32 %x, label %other [ i32 3, label %three
                                i32 0, label %three.or.zero ]
three:
  %next = add i32 %x, 1
  ret i32 %next
three.or.zero:
  ret i32 9
other:
  %zero = icmp eq i32 %x, 0
  call void @keep(i1 %zero)
  ret i32 0
}

; CHECK-LABEL: @related(
; CHECK: inside:
; CHECK-NEXT: @keep(i1 true)
; CHECK-NEXT: %unsigned = icmp ult
define void @related(i32 %a, i32 %b, i1 %c) {
  %less = icmp slt i32 %a, %b
  %both = select i1 %c, i1 %less, i1 false
  br i1 %both, label %inside, label %done
inside:
  %atLeast = icmp sge i32 %b, %a
  call void @keep(i1 %atLeast)
  %unsigned = icmp ult i32 %a, %b
  call void @keep(i1 %unsigned)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @stated(
; CHECK: %sum = add nuw nsw i32 %x, %y
; CHECK-NEXT: ret i32 %sum
define i32 @stated(i32 range(i32 0, 100) %x, ptr %p) {
  %y = load i32, ptr %p, !range !{i32 1, i32 28}
  %sum = add i32 %x, %y
  %masked = and i32 %sum, 127
  ret i32 %masked
}

; CHECK-LABEL: @counter(
; CHECK: @keep32(i32 %i)
define void @counter() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %masked = and i32 %i, 60
  call void @keep32(i32 %masked)
  %next = add i32 %i, 4
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @frozen(
; CHECK-NEXT: freeze i32 %maybe
; CHECK-NEXT: xor i32
; CHECK-NEXT: ret
define i32 @frozen(i32 noundef %sure, i32 %maybe) {
  %a = freeze i32 %sure
  %b = freeze i32 %maybe
  %r = xor i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: @one_arm_does_for_both(
; CHECK-NEXT: %sum = add
; CHECK-NEXT: ret i32 %sum
define i32 @one_arm_does_for_both(i32 %x, i32 %y) {
  %zero = icmp eq i32 %x, 0
  %sum = add i32 %x, %y
  %r = select i1 %zero, i32 %y, i32 %sum
  ret i32 %r
}

; The product is poison with %y, where the select is not.
; CHECK-LABEL: @one_arm_would_add_poison(
; CHECK: select
define i32 @one_arm_would_add_poison(i32 %x, i32 %y) {
  %zero = icmp eq i32 %x, 0
  %product = mul i32 %x, %y
  %r = select i1 %zero, i32 0, i32 %product
  ret i32 %r
}

; Without the mask the shift may lose bits.
; CHECK-LABEL: @flags_go_with_undemanded_bits(
; CHECK-NOT: nuw
; CHECK: ret
define i16 @flags_go_with_undemanded_bits(i32 %x, i32 %n) {
  %masked = and i32 %x, 131071
  %shifted = shl nuw i32 %masked, %n
  %r = trunc i32 %shifted to i16
  ret i16 %r
}

; CHECK-LABEL: @undemanded_lane(
; CHECK-NOT: insertelement
; CHECK: ret
define float @undemanded_lane(<2 x float> %v, <2 x float> %w, float %x) {
  %inserted = insertelement <2 x float> %v, float %x, i32 1
  %sum = fadd <2 x float> %inserted, %w
  %r = extractelement <2 x float> %sum, i32 0
  ret float %r
}

; Every lane of a divisor matters.
; CHECK-LABEL: @lane_of_divisor(
; CHECK: insertelement
define <2 x i32> @lane_of_divisor(<2 x i32> %v, <2 x i32> %w) {
  %safe = insertelement <2 x i32> %v, i32 1, i32 1
  %quotient = udiv <2 x i32> %w, %safe
  %r = shufflevector <2 x i32> %quotient, <2 x i32> poison, <2 x i32> zeroinitializer
  ret <2 x i32> %r
}

; CHECK-LABEL: @used_twice_by_one(
; CHECK-NOT: i64
; CHECK: ret
define i32 @used_twice_by_one(i32 %x) {
  %wide = zext i32 %x to i64
  %sum = add i64 %wide, 15
  %square = mul i64 %sum, %sum
  %r = trunc i64 %square to i32
  ret i32 %r
}
