; The phi's only use is an insertion.
; RUN: %{python} %{root}/tests/conformance/stated_values.py %s
; CASE: 1 -> 7
; CASE: 4 -> 10
define i32 @f(i32 %turns) {
entry:
  br label %loop
loop:
  %pair = phi {i32, i32} [ {i32 0, i32 6}, %entry ], [ %changed, %loop ]
  %turn = phi i32 [ 1, %entry ], [ %next, %loop ]
  %changed = insertvalue {i32, i32} %pair, i32 %turn, 0
  %next = add i32 %turn, 1
  %again = icmp ult i32 %turn, %turns
  br i1 %again, label %loop, label %done
done:
  %first = extractvalue {i32, i32} %changed, 0
  %second = extractvalue {i32, i32} %changed, 1
  %sum = add i32 %first, %second
  ret i32 %sum
}
