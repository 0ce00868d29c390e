; Only the high word of the phi is used, and it still needs a register.
; RUN: %{python} %{root}/tests/conformance/stated_values.py %s
; CASE: 12884901888, 1 -> 3
; CASE: 12884901888, 3 -> 81
define i32 @f(i64 %first, i32 %turns) {
entry:
  br label %loop
loop:
  %both = phi i64 [ %first, %entry ], [ %moved, %loop ]
  %turn = phi i32 [ 1, %entry ], [ %next, %loop ]
  %shifted = lshr i64 %both, 32
  %high = trunc i64 %shifted to i32
  %square = mul i64 %shifted, %shifted
  %moved = shl i64 %square, 32
  %next = add i32 %turn, 1
  %again = icmp ult i32 %turn, %turns
  br i1 %again, label %loop, label %done
done:
  ret i32 %high
}
