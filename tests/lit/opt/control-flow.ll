; RUN: lathe opt -passes=jump-threading,simplifycfg -verify-each -S %s | FileCheck %s

declare void @one()
declare void @two()

; CHECK-LABEL: @constant_switch(
; CHECK-NEXT: call void @two()
; CHECK-NEXT: ret i32 2
define i32 @constant_switch() {
  switch i8 5, label %a [ i8 4, label %a
                          i8 5, label %b ]
a:
  call void @one()
  br label %done
b:
  call void @two()
  br label %done
done:
  %r = phi i32 [ 1, %a ], [ 2, %b ]
  ret i32 %r
}

; CHECK-LABEL: @short_arms(
; CHECK-NOT: br
; CHECK: select i1 %c, i32 %sum, i32 %half
; CHECK-NEXT: ret
define i32 @short_arms(i1 %c, i32 %x) {
  br i1 %c, label %a, label %b
a:
  %sum = add nsw i32 %x, 1
  br label %done
b:
  %half = sdiv i32 %x, 2
  br label %done
done:
  %r = phi i32 [ %sum, %a ], [ %half, %b ]
  ret i32 %r
}

; CHECK-LABEL: @load_may_fault(
; CHECK: br i1 %c
; CHECK: load
define i32 @load_may_fault(i1 %c, ptr %p) {
entry:
  br i1 %c, label %read, label %done
read:
  %x = load i32, ptr %p
  br label %done
done:
  %r = phi i32 [ %x, %read ], [ 0, %entry ]
  ret i32 %r
}

; The second test may be poison where the first fails, so `and` would be wrong.
; CHECK-LABEL: @two_tests(
; CHECK: [[BOTH:%[^ ]+]] = select i1 %c, i1 %small, i1 false
; CHECK-NEXT: br i1 [[BOTH]], label %call, label %done
define void @two_tests(i1 %c, i32 %x) {
  br i1 %c, label %second, label %done
second:
  %small = icmp ult i32 %x, 9
  br i1 %small, label %call, label %done
call:
  call void @one()
  br label %done
done:
  ret void
}

; CHECK-LABEL: @decided_by_edge(
; CHECK-NOT: switch
; CHECK: call void @one()
; CHECK-NEXT: call void @one()
; CHECK-NEXT: ret i32 %x
define i32 @decided_by_edge(i1 %c, i32 %x, i32 %y) {
  br i1 %c, label %a, label %b
a:
  call void @one()
  br label %cleanup
b:
  call void @two()
  br label %cleanup
cleanup:
  %target = phi i32 [ 0, %a ], [ 1, %b ]
  %value = phi i32 [ %x, %a ], [ %y, %b ]
  switch i32 %target, label %never [ i32 0, label %again
                                     i32 1, label %leave ]
again:
  call void @one()
  ret i32 %value
leave:
  ret i32 %value
never:
  unreachable
}

; LLVM wants one value from a block however many edges it has.
; CHECK-LABEL: @parallel_edges(
; CHECK: phi i32
define i32 @parallel_edges(i32 %x) {
entry:
  switch i32 %x, label %call [ i32 0, label %a
                               i32 1, label %done ]
a:
  br label %done
call:
  call void @one()
  br label %done
done:
  %r = phi i32 [ 5, %a ], [ 6, %entry ], [ 7, %call ]
  ret i32 %r
}
