; The counters and a condition are uniform inside the loops, but lanes leave both at once, at
; different times and by different exits.
; RUN: %{python} %{root}/tests/conformance/stated_values.py %s
; CASE: 1, 20 -> 111
; CASE: 6, 20 -> 320
; CASE: 12, 20 -> 431
; CASE: 35, 20 -> 751
; CASE: 35, 7 -> 4294966892
; CASE: 11, 3 -> 4294967094
; CASE: 11, 20 -> 0
define i32 @f(i32 %product, i32 %limit) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 1, %entry ], [ %i.next, %outer.latch ]
  %hundreds = mul i32 %i, 100
  br label %inner
inner:
  %j = phi i32 [ 1, %outer ], [ %j.next, %inner.latch ]
  %odd = trunc i32 %j to i1
  %ij = mul i32 %i, %j
  %matches = icmp eq i32 %ij, %product
  br i1 %matches, label %found, label %test
test:
  %sum = add i32 %i, %j
  %over = icmp ugt i32 %sum, %limit
  br i1 %over, label %stopped, label %inner.latch
inner.latch:
  %j.next = add i32 %j, 1
  %inner.again = icmp ult i32 %j, %i
  br i1 %inner.again, label %inner, label %outer.latch
outer.latch:
  %i.next = add i32 %i, 1
  %outer.again = icmp ult i32 %i, 8
  br i1 %outer.again, label %outer, label %none
found:
  %tens = mul i32 %j, 10
  %ones = zext i1 %odd to i32
  %upper = add i32 %hundreds, %tens
  %digits = add i32 %upper, %ones
  ret i32 %digits
stopped:
  %place = add i32 %hundreds, %j
  %negated = sub i32 0, %place
  ret i32 %negated
none:
  ret i32 0
}
