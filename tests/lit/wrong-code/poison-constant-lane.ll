; RUN: %{python} %{root}/tests/conformance/stated_values.py %s

; A lane that folds to poison must not take the word that it shares with it. The result is the
; low byte plus 1, and above it the low half plus 1.0.
; CASE: 0x3c00 -> 0x400001
; CASE: 0x0000 -> 0x3c0001
define i32 @f(i32 %x) {
  %slot = alloca i32, addrspace(5)
  %bytes = bitcast i32 %x to <4 x i8>
  %sums = add <4 x i8> %bytes, <i8 1, i8 poison, i8 2, i8 3>
  store volatile <4 x i8> %sums, ptr addrspace(5) %slot
  %byte = load volatile i8, ptr addrspace(5) %slot

  %halves = bitcast i32 %x to <2 x half>
  %reals = fadd <2 x half> %halves, <half 1.0, half poison>
  store volatile <2 x half> %reals, ptr addrspace(5) %slot
  %half = load volatile i16, ptr addrspace(5) %slot

  %low = zext i8 %byte to i32
  %wide = zext i16 %half to i32
  %high = shl i32 %wide, 8
  %result = or i32 %high, %low
  ret i32 %result
}
