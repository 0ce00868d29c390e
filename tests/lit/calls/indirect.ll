; The lanes of one wave call different functions, found in a table and by a select.
; RUN: sh %S/../targets/Inputs/each-gpu.sh %{python} %{root}/tests/conformance/stated_values.py %s
; CASE: 0, 5 -> 20
; CASE: 1, 5 -> -10
; CASE: 2, 5 -> 50
; CASE: 2, 200 -> -40000

@table = internal addrspace(4) constant [3 x ptr] [ptr @twice, ptr @negate, ptr @square]

define internal i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

define internal i32 @negate(i32 %x) {
  %y = sub i32 0, %x
  ret i32 %y
}

define internal i32 @square(i32 %x) {
  %y = mul i32 %x, %x
  ret i32 %y
}

define i32 @f(i32 %which, i32 %x) {
  %entry = getelementptr ptr, ptr addrspace(4) @table, i32 %which
  %first = load ptr, ptr addrspace(4) %entry
  %y = call i32 %first(i32 %x)
  %small = icmp ult i32 %x, 100
  %second = select i1 %small, ptr @twice, ptr @negate
  %z = call i32 %second(i32 %y)
  ret i32 %z
}
