; Events must match in order. Other unknown calls are unknown functions.
; RUN: not lathe verify %s | FileCheck %s

; CHECK: @src.order: refuted: the target has other arguments for 'call void @event(i8 1)'
define void @src.order() {
  call void @event(i8 1)
  call void @event(i8 2)
  ret void
}
define void @tgt.order() {
  call void @event(i8 2)
  call void @event(i8 1)
  ret void
}

; CHECK: @src.dropped: refuted: the target does not match
define void @src.dropped() {
  call void @llvm.amdgcn.s.barrier()
  ret void
}
define void @tgt.dropped() {
  ret void
}

; CHECK: @src.sinks: proved
define void @src.sinks(i1 noundef %c) {
  br i1 %c, label %a, label %b
a:
  call void @event(i8 1)
  ret void
b:
  call void @event(i8 2)
  ret void
}
define void @tgt.sinks(i1 noundef %c) {
  %x = select i1 %c, i8 1, i8 2
  call void @event(i8 %x)
  ret void
}

; CHECK: @src.late_store: refuted: memory differs at
define void @src.late_store(ptr %p) {
  store i8 1, ptr %p
  call void @event(i8 0)
  store i8 2, ptr %p
  ret void
}
define void @tgt.late_store(ptr %p) {
  call void @event(i8 0)
  store i8 2, ptr %p
  ret void
}

; CHECK: @src.stale_load: refuted: the target returns
define i8 @src.stale_load(ptr %p) {
  store i8 1, ptr %p
  call void @event(i8 0)
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt.stale_load(ptr %p) {
  store i8 1, ptr %p
  call void @event(i8 0)
  ret i8 1
}

; CHECK: @src.private: proved
define i8 @src.private() {
  %p = alloca i8
  store i8 1, ptr %p
  call void @event(i8 0)
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt.private() {
  call void @event(i8 0)
  ret i8 1
}

; CHECK: @src.escaped: refuted: the target returns
define i8 @src.escaped() {
  %p = alloca i8
  call void @keep(ptr %p)
  store i8 1, ptr %p
  call void @event(i8 0)
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt.escaped() {
  %p = alloca i8
  call void @keep(ptr %p)
  store i8 1, ptr %p
  call void @event(i8 0)
  ret i8 1
}

; CHECK: @src.early_trap: refuted: the target has undefined behaviour
define i8 @src.early_trap(i8 %x) {
  call void @event(i8 0)
  %r = udiv i8 1, %x
  ret i8 %r
}
define i8 @tgt.early_trap(i8 %x) {
  %r = udiv i8 1, %x
  call void @event(i8 0)
  ret i8 %r
}

; CHECK: @src.pure: proved
define i8 @src.pure(i8 noundef %x) {
  %a = call i8 @pure(i8 %x)
  %b = call i8 @pure(i8 %x)
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @tgt.pure(i8 noundef %x) {
  ret i8 0
}

; CHECK: @src.inlines: proved
define i8 @src.inlines(i8 %x) {
  %r = call i8 @next(i8 %x)
  ret i8 %r
}
define i8 @tgt.inlines(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}

; CHECK: @src.library: undecided: 'strlen' may have other results
define i64 @src.library() {
  %r = call i64 @strlen(ptr @text)
  ret i64 %r
}
define i64 @tgt.library() {
  ret i64 1
}

@text = constant [2 x i8] c"a\00"
declare void @event(i8)
declare void @keep(ptr)
declare i8 @pure(i8) nounwind willreturn memory(none)
declare i64 @strlen(ptr)
define i8 @next(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}
