; RUN: %{python} %{root}/tests/conformance/stated_values.py %s

; Both operands fit 12 signed bits, but the quotient of the minimum by -1 needs 13.
; Sign-extending the quotient from the operands' width turns 2048 into -2048.
; CASE: 2048, 4095 -> 2048
; CASE: 4294965248, 4294967295 -> 2048
; CASE: 2049, 4095 -> 2047
; CASE: 2048, 2 -> 4294966272
define i32 @f(i32 %a, i32 %b) {
  %a.up = shl i32 %a, 20
  %n = ashr i32 %a.up, 20
  %b.up = shl i32 %b, 20
  %d = ashr i32 %b.up, 20
  %q = sdiv i32 %n, %d
  ret i32 %q
}
