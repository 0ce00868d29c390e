; RUN: %{python} %{root}/tests/conformance/stated_values.py %s

; %step is the same in every lane still looping, but lanes leave at different times, so each must
; keep its own last value. Run all cases as lanes of ONE wave: a lone lane cannot show the fault.
; CASE: 0, 1000 -> 1003
; CASE: 5, 1000 -> 1009
; CASE: 200, 1000 -> 1024
; CASE: 4294967295, 1000 -> 1096
define i32 @f(i32 %work, i32 %bias) {
entry:
  br label %loop
loop:
  %left = phi i32 [ %work, %entry ], [ %rest, %loop ]
  %count = phi i32 [ 0, %entry ], [ %step, %loop ]
  %step = add i32 %count, 3
  %rest = lshr i32 %left, 1
  %more = icmp ne i32 %rest, 0
  br i1 %more, label %loop, label %done
done:
  %r = add i32 %step, %bias
  ret i32 %r
}
