; RUN: %{python} %{root}/tests/conformance/stated_values.py %s

; The 24-bit multiply ignores bits 24..31, so the masks look removable. Once they are gone,
; fusing the add into a full 32 x 32 multiply-add lets those bits back in.
; CASE: 16777219, 5, 1 -> 16
; CASE: 4294967295, 4294967295, 0 -> 281474943156225
; CASE: 4278190080, 77, 1000 -> 1000
; CASE: 1000, 2000, 4294967295 -> 4296967295
define i64 @f(i32 %row, i32 %pitch, i64 %base) {
  %r24 = and i32 %row, 16777215
  %p24 = and i32 %pitch, 16777215
  %r = zext i32 %r24 to i64
  %p = zext i32 %p24 to i64
  %offset = mul i64 %r, %p
  %sum = add i64 %offset, %base
  ret i64 %sum
}
