; Arguments, globals and allocas.
; RUN: not lathe verify %s | FileCheck %s

; CHECK: @src.forwards: proved
define i32 @src.forwards(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt.forwards(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  ret i32 %x
}

; CHECK: @src.aliases: refuted: the target returns
define i32 @src.aliases(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt.aliases(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

; CHECK: @src.noalias: proved
define i32 @src.noalias(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt.noalias(ptr noalias %p, ptr %q) {
  store i32 2, ptr %q
  store i32 1, ptr %p
  ret i32 1
}

; CHECK: @src.lost_store: refuted: memory differs in the end: the byte at @counter+0 is
define void @src.lost_store() {
  store i8 7, ptr @counter
  ret void
}
define void @tgt.lost_store() {
  ret void
}

; CHECK: @src.speculates: refuted: the target has undefined behaviour
define void @src.speculates(ptr %p) {
  ret void
}
define void @tgt.speculates(ptr %p) {
  %x = load i8, ptr %p
  ret void
}

; CHECK: @src.dereferenceable: proved
define void @src.dereferenceable(ptr dereferenceable(1) %p) {
  ret void
}
define void @tgt.dereferenceable(ptr dereferenceable(1) %p) {
  %x = load i8, ptr %p
  ret void
}

; CHECK: @src.alignment: refuted: the target has undefined behaviour
define i32 @src.alignment(ptr %p) {
  %r = load i32, ptr %p, align 2
  ret i32 %r
}
define i32 @tgt.alignment(ptr %p) {
  %r = load i32, ptr %p, align 4
  ret i32 %r
}

; CHECK: @src.inbounds: refuted: the target returns poison
define ptr @src.inbounds(ptr %p) {
  %r = getelementptr i8, ptr %p, i64 1
  ret ptr %r
}
define ptr @tgt.inbounds(ptr %p) {
  %r = getelementptr inbounds i8, ptr %p, i64 1
  ret ptr %r
}

; CHECK: @src.promotes: proved
define i8 @src.promotes(i16 %x) {
  %slot = alloca i16
  store i16 %x, ptr %slot
  %high = getelementptr i8, ptr %slot, i64 1
  %r = load i8, ptr %high
  ret i8 %r
}
define i8 @tgt.promotes(i16 %x) {
  %up = lshr i16 %x, 8
  %r = trunc i16 %up to i8
  ret i8 %r
}

; CHECK: @src.copies: proved
define void @src.copies(ptr %to, ptr %from) {
  call void @llvm.memmove(ptr %to, ptr %from, i64 2, i1 false)
  ret void
}
define void @tgt.copies(ptr %to, ptr %from) {
  %x = load <2 x i8>, ptr %from, align 1
  store <2 x i8> %x, ptr %to, align 1
  ret void
}

; CHECK: @src.table: proved
define i8 @src.table(i64 noundef %i) {
  %at = getelementptr [3 x i8], ptr @odd, i64 0, i64 %i
  %x = load i8, ptr %at
  %r = and i8 %x, 1
  ret i8 %r
}
define i8 @tgt.table(i64 noundef %i) {
  ret i8 1
}

@counter = global i8 0
@odd = constant [3 x i8] c"\01\03\07"
