; Products, shifts, division and bit counts at 13, 37, 128 and 200 bits.
; RUN: %{python} %{root}/tests/conformance/stated_values.py %s
; CASE: 0, 0 -> 200
; CASE: 3, 70 -> 195
; CASE: 18446744073709551615, 18446744073709551613 -> 2161727821137838331
; CASE: 1311768467463790320, 18364758544493064769 -> 17872845369194132213
; CASE: 68719489081, 8125 -> 11529215046068469823
define i64 @f(i64 %a, i64 %b) {
  %a128 = zext i64 %a to i128
  %b128 = zext i64 %b to i128
  %product = mul i128 %a128, %b128
  %wide = zext i128 %product to i200
  %low.bits = and i64 %b, 127
  %amount = zext i64 %low.bits to i200
  %big = shl i200 %wide, %amount
  %a.odd = or i64 %a, 1
  %divisor = zext i64 %a.odd to i200
  %quotient = udiv i200 %big, %divisor
  %upper = ashr i200 %quotient, 70
  %mixed = xor i200 %upper, %quotient
  %zeros = call i200 @llvm.ctlz(i200 %big, i1 false)
  %counted = add i200 %mixed, %zeros
  %from.wide = trunc i200 %counted to i64

  %a37 = trunc i64 %a to i37
  %b.odd = or i64 %b, 1
  %b13 = trunc i64 %b.odd to i13
  %b37 = sext i13 %b13 to i37
  %rest = srem i37 %a37, %b37
  %from.odd = sext i37 %rest to i64
  %result = add i64 %from.wide, %from.odd
  ret i64 %result
}
