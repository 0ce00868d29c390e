; So deep a recursion would overflow the stack, were it not a loop.
; RUN: %{python} %{root}/tests/conformance/stated_values.py %s
; CASE: 0, 4 -> 4
; CASE: 3, 0 -> 6
; CASE: 10000, 0 -> 50005000

define i32 @f(i32 %n, i32 %sum) {
entry:
  %isDone = icmp eq i32 %n, 0
  br i1 %isDone, label %done, label %deeper
deeper:
  %less = sub i32 %n, 1
  %more = add i32 %sum, %n
  %rest = call i32 @f(i32 %less, i32 %more)
  br label %done
done:
  %result = phi i32 [ %sum, %entry ], [ %rest, %deeper ]
  ret i32 %result
}
