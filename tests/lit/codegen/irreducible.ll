; A cycle with two entries and two exits, and a loop of its own on one entry.
; RUN: %{python} %{root}/tests/conformance/stated_values.py %s
; CASE: 27, 1 -> 82
; CASE: 27, 2 -> 1041
; CASE: 8, 3 -> 1001
; CASE: 8, 4 -> 4
; CASE: 7, 9 -> 1020
; CASE: 96, 12 -> 1001
define i32 @f(i32 %x, i32 %steps) {
entry:
  %odd = trunc i32 %x to i1
  br i1 %odd, label %grow, label %halve
grow:
  %small = phi i32 [ %x, %entry ], [ %halved, %choose ]
  %grow.steps = phi i32 [ %steps, %entry ], [ %halve.left, %choose ]
  %tripled = mul i32 %small, 3
  %grown = add i32 %tripled, 1
  %grow.left = sub i32 %grow.steps, 1
  %grow.ends = icmp sle i32 %grow.left, 0
  br i1 %grow.ends, label %after.grow, label %halve
halve:
  %large = phi i32 [ %x, %entry ], [ %grown, %grow ], [ %halved, %choose ]
  %halve.steps = phi i32 [ %steps, %entry ], [ %grow.left, %grow ], [ %halve.left, %choose ]
  %halved = lshr i32 %large, 1
  %halve.left = sub i32 %halve.steps, 1
  %halve.ends = icmp sle i32 %halve.left, 0
  br i1 %halve.ends, label %after.halve, label %choose
choose:
  %now.odd = trunc i32 %halved to i1
  br i1 %now.odd, label %grow, label %halve
after.grow:
  ret i32 %grown
after.halve:
  %marked = add i32 %halved, 1000
  ret i32 %marked
}
