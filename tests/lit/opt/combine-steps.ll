; The steps of the combiner that are C++. Each result is proved.
; RUN: lathe opt -passes=instcombine -verify-each -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: lathe verify --no-undef-inputs %s %t.ll

; CHECK-LABEL: @terms_cancel(
; CHECK-NEXT: ret i8 %b
define i8 @terms_cancel(i8 %a, i8 %b, i8 %c) {
  %twice = shl i8 %b, 1
  %left = add i8 %a, %twice
  %right = add i8 %b, %a
  %r = sub i8 %left, %right
  ret i8 %r
}

; CHECK-LABEL: @masked_tests(
; CHECK-NEXT: and i8 %x, 15
; CHECK-NEXT: icmp eq i8 {{.*}}, 9
; CHECK-NEXT: ret
define i1 @masked_tests(i8 %x) {
  %low = and i8 %x, 3
  %high = and i8 %x, 12
  %first = icmp eq i8 %low, 1
  %second = icmp eq i8 %high, 8
  %r = select i1 %first, i1 %second, i1 false
  ret i1 %r
}

; CHECK-LABEL: @float_classes(
; CHECK-NEXT: ret i1 false
define i1 @float_classes(half %x) {
  %nan = fcmp uno half %x, 0.0
  %infinite = call i1 @llvm.is.fpclass(half %x, i32 516)
  %r = and i1 %nan, %infinite
  ret i1 %r
}

; CHECK-LABEL: @not_is_absorbed(
; CHECK-NOT: xor
; CHECK: ret
define i1 @not_is_absorbed(i8 %a, i8 %b, i8 %c) {
  %less = icmp slt i8 %a, %b
  %same = icmp eq i8 %b, %c
  %both = and i1 %less, %same
  %r = xor i1 %both, true
  ret i1 %r
}

; CHECK-LABEL: @arms_of_a_phi(
; CHECK: phi i8
; CHECK-NEXT: zext i8
; CHECK-NEXT: ret
define i32 @arms_of_a_phi(i1 %c, i8 %x, i8 %y) {
  br i1 %c, label %left, label %right
left:
  %a = zext i8 %x to i32
  br label %join
right:
  %b = zext i8 %y to i32
  br label %join
join:
  %r = phi i32 [ %a, %left ], [ %b, %right ]
  ret i32 %r
}

; CHECK-LABEL: @arm_is_rebuilt(
; CHECK: [[SUM:%.*]] = add <2 x i8> %y, <i8 3, i8 4>
; CHECK: select <2 x i1> %both, <2 x i8> [[SUM]], <2 x i8> %z
define <2 x i8> @arm_is_rebuilt(<2 x i8> %x, <2 x i8> %y, <2 x i8> %z, <2 x i1> %c) {
  %is = icmp eq <2 x i8> %x, <i8 3, i8 4>
  %both = and <2 x i1> %is, %c
  %sum = add <2 x i8> %y, %x
  %r = select <2 x i1> %both, <2 x i8> %sum, <2 x i8> %z
  ret <2 x i8> %r
}

; Zero equals its negative.
; CHECK-LABEL: @equal_floats(
; CHECK: select i1 %two, half 0xH4000, half %y
; CHECK: select i1 %zero, half %x,
define half @equal_floats(half %x, half %y) {
  %two = fcmp oeq half %x, 2.0
  %first = select i1 %two, half %x, half %y
  %zero = fcmp oeq half %x, 0.0
  %r = select i1 %zero, half %x, half %first
  ret half %r
}

; CHECK-LABEL: @undef_amount(
; CHECK-NEXT: <2 x i8> <i8 1, i8 0>)
define <2 x i8> @undef_amount(<2 x i8> %x, <2 x i8> %y) {
  %r = call <2 x i8> @llvm.fshl(<2 x i8> %x, <2 x i8> %y, <2 x i8> <i8 9, i8 undef>)
  ret <2 x i8> %r
}

; CHECK-LABEL: @several_cases(
; CHECK: ret i1 true
; CHECK: icmp ult i8 %x, 4
define i1 @several_cases(i8 %x) {
  switch i8 %x, label %other [ i8 1, label %small  i8 3, label %small  i8 2, label %other ]
small:
  %a = icmp ult i8 %x, 4
  ret i1 %a
other:
  %b = icmp ult i8 %x, 4
  ret i1 %b
}

; CHECK-LABEL: @wide_and_not_zero(
; CHECK: @llvm.cttz.i128(i128 %x, i1 true)
; CHECK: @llvm.cttz.i128(i128 %x, i1 false)
define i128 @wide_and_not_zero(i128 %x) {
  %negative = icmp slt i128 %x, 0
  br i1 %negative, label %yes, label %no
yes:
  %a = call i128 @llvm.cttz(i128 %x, i1 false)
  ret i128 %a
no:
  %b = call i128 @llvm.cttz(i128 %x, i1 false)
  ret i128 %b
}

; CHECK-LABEL: @wide_division(
; CHECK-NOT: i128
; CHECK: ret
define i64 @wide_division(i64 %x, i64 %y) {
  %a = zext i64 %x to i128
  %b = zext i64 %y to i128
  %quotient = udiv i128 %a, %b
  %square = mul i128 %quotient, %quotient
  %r = trunc i128 %square to i64
  ret i64 %r
}
