; Operands that are tied, fixed, scalar, immediate and wide, and clobbers of what is in use.
; RUN: sh %S/../targets/Inputs/each-gpu.sh %{python} %{root}/tests/conformance/stated_values.py %s
; RUN: lathe compile -mcpu=gfx1100 --validate %s -filetype=null 2>&1 | not grep warning
; CASE: 0, 0 -> 0xffffff9c
; CASE: 256, 3 -> 0xfffffd90
; CASE: -1, 1 -> 0x163

define i32 @f(i32 %a, i32 %b) {
  %same = call i32 asm "", "=v,0"(i32 %a)
  %constant = call i32 asm "s_mov_b32 $0, $1 ; a comment", "=s,i"(i32 -100)
  call void asm sideeffect "V_MOV_B32 v0, 9\0A\09v_mov_b32 v1, 9", "~{v0},~{v1},~{memory}"()
  %pair = call { i32, i32 } asm "v_xor_b32 $0, $4, $0\0Av_lshlrev_b32 ${1}, 8, v9",
      "=v,={v7},0,{v9},s"(i32 %same, i32 %b, i32 %constant)
  %first = extractvalue { i32, i32 } %pair, 0
  %second = extractvalue { i32, i32 } %pair, 1
  %wide = zext i32 %second to i64
  %kept = call i64 asm sideeffect "", "=v,0"(i64 %wide)
  %low = trunc i64 %kept to i32
  %mixed = xor i32 %first, %low
  %square = mul i32 %b, %b
  %rest = sub i32 %square, %b
  %shifted = shl i32 %rest, 1
  %result = xor i32 %mixed, %shifted
  ret i32 %result
}
