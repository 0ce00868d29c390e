; A loop that may pass the bound is never proved.
; RUN: not lathe verify --unroll 4 %s | FileCheck %s
; RUN: not lathe verify --function src.wrong_late %s | FileCheck %s --check-prefix=LATER
; LATER: @src.wrong_late: refuted

; CHECK: @src.counted: proved
define i8 @src.counted(i8 noundef %x, i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %more, %loop ]
  %more = add i8 %sum, %x
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, 100
  br i1 %again, label %loop, label %done
done:
  ret i8 %more
}
define i8 @tgt.counted(i8 noundef %x, i8 noundef %n) {
  %r = mul i8 %x, 100
  ret i8 %r
}

; CHECK: @src.short: proved
define i8 @src.short(i8 noundef %x, i8 noundef range(i8 1, 5) %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %more, %loop ]
  %more = add i8 %sum, %x
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i8 %more
}
define i8 @tgt.short(i8 noundef %x, i8 noundef range(i8 1, 5) %n) {
  %r = mul i8 %x, %n
  ret i8 %r
}

; CHECK: @src.long: undecided: a loop may go round more than 4 times; nothing else differs
define i8 @src.long(i8 noundef %x, i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %more, %loop ]
  %more = add i8 %sum, %x
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i8 %more
}
define i8 @tgt.long(i8 noundef %x, i8 noundef %n) {
  %count = call i8 @llvm.umax(i8 %n, i8 1)
  %r = mul i8 %x, %count
  ret i8 %r
}

; CHECK: @src.wrong_late: undecided: a loop may go round more than 4 times
define i8 @src.wrong_late(i8 noundef %x, i8 noundef range(i8 1, 10) %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %more, %loop ]
  %more = add i8 %sum, %x
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i8 %more
}
define i8 @tgt.wrong_late(i8 noundef %x, i8 noundef range(i8 1, 10) %n) {
  %count = and i8 %n, 7
  %r = mul i8 %x, %count
  ret i8 %r
}

; CHECK: @src.wrong_early: refuted: the target returns another value
define i8 @src.wrong_early(i8 noundef %x, i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %more, %loop ]
  %more = add i8 %sum, %x
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i8 %more
}
define i8 @tgt.wrong_early(i8 noundef %x, i8 noundef %n) {
  %r = mul i8 %x, %n
  ret i8 %r
}
