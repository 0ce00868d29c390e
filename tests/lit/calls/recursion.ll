; Two calls in one frame, lanes that stop at different depths, and an array that outlasts the calls.
; RUN: sh %S/../targets/Inputs/each-gpu.sh %{python} %{root}/tests/conformance/stated_values.py %s
; RUN: lathe compile -mcpu=gfx1100 %s | FileCheck %s
; CASE: 0 -> 0
; CASE: 1 -> 1
; CASE: 7 -> 13
; CASE: 10 -> 55

; CHECK: f:
; CHECK: s_swappc_b64
; CHECK: s_setpc_b64
define i32 @f(i32 %n) {
  %kept = alloca [2 x i32], addrspace(5)
  %small = icmp ult i32 %n, 2
  br i1 %small, label %done, label %deeper
deeper:
  %odd = and i32 %n, 1
  %place = getelementptr i32, ptr addrspace(5) %kept, i32 %odd
  %n1 = sub i32 %n, 1
  %first = call i32 @f(i32 %n1)
  store volatile i32 %first, ptr addrspace(5) %place
  %n2 = sub i32 %n, 2
  %second = call i32 @f(i32 %n2)
  %again = load volatile i32, ptr addrspace(5) %place
  %sum = add i32 %again, %second
  ret i32 %sum
done:
  ret i32 %n
}
