; A counter times a run-time stride needs no multiplication in the loop, also in 64 bits.
; RUN: %{python} %{root}/tests/conformance/stated_values.py %s
; RUN: lathe compile -mcpu=gfx1100 %s | FileCheck %s
; CASE: 0, 0x5 -> 0xfffffffffffffff6
; CASE: 6, 0x100000001 -> 0xfffffff8fffffffb
; CASE: 10, 0x3 -> 0xffffffffffffffe0

; CHECK: {{^}}.LBB
; CHECK-NOT: v_mul
; CHECK-NOT: v_mad
; CHECK: s_cbranch_exec
define i64 @f(i32 %count, i64 %stride) {
entry:
  %isEmpty = icmp eq i32 %count, -1
  br i1 %isEmpty, label %done, label %loop
loop:
  %i = phi i32 [ -2, %entry ], [ %next, %loop ]
  %mix = phi i64 [ 0, %entry ], [ %mixed, %loop ]
  %wide = sext i32 %i to i64
  %offset = mul i64 %wide, %stride
  %mixed = xor i64 %mix, %offset
  %next = add nsw i32 %i, 3
  %again = icmp slt i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  %result = phi i64 [ 0, %entry ], [ %mixed, %loop ]
  ret i64 %result
}
