; A function that can be jumped back into stays as it is.
; RUN: lathe opt -O2 -S %s | FileCheck %s
; CHECK: store i32 2, ptr %state
; CHECK: load i32, ptr %state

define i32 @f(ptr %buffer) {
entry:
  %state = alloca i32
  store i32 1, ptr %state
  %round = call i32 @llvm.eh.sjlj.setjmp(ptr %buffer)
  %isFirst = icmp eq i32 %round, 0
  br i1 %isFirst, label %first, label %second
first:
  store i32 2, ptr %state
  call void @llvm.eh.sjlj.longjmp(ptr %buffer)
  unreachable
second:
  %result = load i32, ptr %state
  ret i32 %result
}
