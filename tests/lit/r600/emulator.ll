; The emulator finds faults that are planted in llc's code.
; RUN: llc -mtriple=r600 -mcpu=cypress -filetype=obj %s -o %t.o
; DEFINE: %{launch} = --grid 1 --group 1 --buffer u32=5,0 --arg u32=2
; DEFINE: %{damage} = %{python} %S/Inputs/damage.py %t.o
; DEFINE: %{fails} = not lathe run - %{launch} 2>&1 | FileCheck %s --check-prefix=FAULT
; RUN: lathe run %t.o %{launch} | FileCheck %s
; CHECK: arg0: 5 7
; FAULT: lathe: error: {{.*}}[[WHY]]

; RUN: not lathe run %t.o --grid 1 --group 1 --buffer u32=5 --arg u32=2 2>&1 \
; RUN:   | FileCheck %s --check-prefix=FAULT -DWHY="write of 4 bytes at offset 4 of arg0"
; RUN: %{damage} d488020002010000 d488020002000000 | %{fails} -DWHY="the control stack overflows"
; RUN: head -c 200 %t.o | %{fails} -DWHY="the object is damaged"
define amdgpu_kernel void @k(ptr addrspace(1) %data, i32 %n) {
entry:
  %x = load volatile i32, ptr addrspace(1) %data
  %some = icmp ne i32 %x, 0
  br i1 %some, label %write, label %done
write:
  %sum = add i32 %x, %n
  %to = getelementptr i32, ptr addrspace(1) %data, i32 1
  store i32 %sum, ptr addrspace(1) %to
  br label %done
done:
  ret void
}
