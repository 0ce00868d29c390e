; RUN: lathe opt -passes=loop-unroll,loop-rotate,licm,instcombine,simplifycfg -verify-each -S %s \
; RUN:   | FileCheck %s

; CHECK-LABEL: @counted(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 22
define i32 @counted() {
entry:
  br label %test
test:
  %i = phi i32 [ 10, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %added, %body ]
  %more = icmp sge i32 %i, 0
  br i1 %more, label %body, label %done
body:
  %added = add i32 %sum, %i
  %next = add i32 %i, -3
  br label %test
done:
  ret i32 %sum
}

; CHECK-LABEL: @halving(
; CHECK-NOT: br
; CHECK: store i32 8
; CHECK: store i32 4
; CHECK: store i32 2
; CHECK: store i32 1
; CHECK-NEXT: ret
define void @halving(ptr %p) {
entry:
  br label %loop
loop:
  %n = phi i32 [ 8, %entry ], [ %half, %loop ]
  %q = getelementptr i32, ptr %p, i32 %n
  store i32 %n, ptr %q
  %half = lshr i32 %n, 1
  %more = icmp ne i32 %half, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The counter steps over its bound and wraps, so the loop never ends.
; CHECK-LABEL: @wraps(
; CHECK: phi i8
define void @wraps(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  store i8 %i, ptr %p
  %next = add i8 %i, 64
  %more = icmp ult i8 %next, 200
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @forbidden(
; CHECK: phi i32
define void @forbidden(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; The first load moves out, but only behind the test for an empty loop. The second may never run.
; CHECK-LABEL: @invariant(
; CHECK: br i1
; CHECK-DAG: %always = load
; CHECK-DAG: udiv
; CHECK: phi i32
; CHECK: %sometimes = load
define void @invariant(ptr noalias %out, ptr %in, ptr %rare, i32 %n, i32 %d) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %always = load i32, ptr %in
  %share = udiv i32 %always, %d
  %hit = icmp eq i32 %i, %share
  br i1 %hit, label %write, label %latch
write:
  %sometimes = load i32, ptr %rare
  store i32 %sometimes, ptr %out
  br label %latch
latch:
  %next = add i32 %i, 1
  br label %test
done:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}
