; RUN: lathe opt -passes=sroa,instcombine -verify-each -S %s | FileCheck %s

declare void @escape(ptr)

; CHECK-LABEL: @lane_as_integer(
; CHECK-NEXT: extractelement <2 x float> %v, i32 1
; CHECK-NEXT: bitcast float
; CHECK-NEXT: ret
define i32 @lane_as_integer(<2 x float> %v) {
  %slot = alloca <2 x float>
  call void @llvm.lifetime.start(ptr %slot)
  store <2 x float> %v, ptr %slot
  %second = getelementptr i32, ptr %slot, i32 1
  %bits = load i32, ptr %second
  ret i32 %bits
}

; CHECK-LABEL: @byte_of_word(
; CHECK-NEXT: lshr i32 %word, 16
; CHECK-NEXT: trunc i32
; CHECK-NEXT: ret
define i8 @byte_of_word(i32 %word) {
  %slot = alloca i32
  store i32 %word, ptr %slot
  %third = getelementptr i8, ptr %slot, i32 2
  %byte = load i8, ptr %third
  ret i8 %byte
}

; A poison lane beside it must not spoil the byte on its way through a copy.
; CHECK-LABEL: @copy_with_padding(
; CHECK-NEXT: ret i8 %x
define i8 @copy_with_padding(i8 %x) {
  %from = alloca <4 x i8>
  %to = alloca <4 x i8>
  %v = insertelement <4 x i8> poison, i8 %x, i32 0
  store <4 x i8> %v, ptr %from
  call void @llvm.memcpy(ptr %to, ptr %from, i64 4, i1 false)
  %r = load i8, ptr %to
  ret i8 %r
}

; CHECK-LABEL: @across_branches(
; CHECK-NOT: alloca
; CHECK: phi float {{.*}}[ 0.000000e+00, %entry ]
define float @across_branches(i1 %c, float %x) {
entry:
  %slot = alloca [4 x float]
  %last = getelementptr float, ptr %slot, i32 3
  call void @llvm.memset(ptr %slot, i8 0, i64 16, i1 false)
  br i1 %c, label %set, label %done
set:
  store float %x, ptr %last
  br label %done
done:
  %r = load float, ptr %last
  ret float %r
}

; CHECK-LABEL: @address_in_another(
; CHECK-NEXT: ret i32 7
define i32 @address_in_another() {
  %number = alloca i32
  %holder = alloca ptr
  store i32 7, ptr %number
  store ptr %number, ptr %holder
  %address = load ptr, ptr %holder
  %r = load i32, ptr %address
  ret i32 %r
}

; CHECK-LABEL: @escapes(
; CHECK: alloca
; CHECK: load i32
define i32 @escapes() {
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @escape(ptr %slot)
  %r = load i32, ptr %slot
  ret i32 %r
}
