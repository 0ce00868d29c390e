; RUN: %{python} %{root}/tests/conformance/stated_values.py %s

; A 64-bit count is built from two 32-bit scans that give -1 for zero. Adding 32 to -1 without
; saturating gives 31 for an all-zero input. The result packs both counts: leading * 256 + trailing.
; CASE: 0 -> 16448
; CASE: 1 -> 16128
; CASE: 4294967296 -> 7968
; CASE: 9223372036854775808 -> 63
define i32 @f(i64 %x) {
  %lead = call i64 @llvm.ctlz.i64(i64 %x, i1 false)
  %trail = call i64 @llvm.cttz.i64(i64 %x, i1 false)
  %up = shl i64 %lead, 8
  %both = or i64 %up, %trail
  %r = trunc i64 %both to i32
  ret i32 %r
}
