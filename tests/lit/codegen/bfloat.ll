; a * b + b, rounded to the nearest even bfloat after each step: ties, denormals and overflow.
; RUN: %{python} %{root}/tests/conformance/stated_values.py %s
; CASE: 0x3f80, 0x4000 -> 0x4080
; CASE: 0x3b80, 0x3f80 -> 0x3f80
; CASE: 0x3b80, 0x3f81 -> 0x3f82
; CASE: 0x3fab, 0xc0d7 -> 0xc17c
; CASE: 0x3f00, 0x0003 -> 0x5
; CASE: 0x3b80, 0x7f7f -> 0x7f80
define i16 @f(i16 %a.bits, i16 %b.bits) {
  %a = bitcast i16 %a.bits to bfloat
  %b = bitcast i16 %b.bits to bfloat
  %product = fmul bfloat %a, %b
  %sum = fadd bfloat %product, %b
  %bits = bitcast bfloat %sum to i16
  ret i16 %bits
}
