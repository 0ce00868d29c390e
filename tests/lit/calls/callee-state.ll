; A function that stays one reaches the work-item ids, LDS, a variable and its caller's stack.
; RUN: sh %S/../targets/Inputs/each-gpu.sh lathe run %s --kernel k --check --quiet \
; RUN:   --grid 80,2 --group 40,2 --buffer u32:160 -verify-machineinstrs
; RUN: lathe compile -mcpu=gfx1100 %s | FileCheck %s

@own = internal addrspace(3) global [80 x i32] poison
@shared = internal addrspace(3) global [80 x i32] poison
@step = addrspace(1) global i32 7

; CHECK-DAG: {{^}}fill:
define internal void @fill(ptr addrspace(5) %result, i32 %depth) noinline {
  %index = call i32 @index()
  %place = getelementptr i32, ptr addrspace(3) @shared, i32 %index
  %step = load i32, ptr addrspace(1) @step
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %old = load i32, ptr addrspace(5) %result
  %scaled = mul i32 %old, %step
  %new = add i32 %scaled, %group
  store i32 %new, ptr addrspace(5) %result
  store i32 %new, ptr addrspace(3) %place
  %isLast = icmp eq i32 %depth, 0
  br i1 %isLast, label %done, label %deeper
deeper:
  %less = sub i32 %depth, 1
  call void @fill(ptr addrspace(5) %result, i32 %less)
  %last = load i32, ptr addrspace(5) %result
  %counted = add i32 %last, %depth
  store i32 %counted, ptr addrspace(5) %result
  br label %done
done:
  ret void
}

; CHECK-DAG: {{^}}index:
define internal i32 @index() noinline {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = mul i32 %y, 40
  %index = add i32 %row, %x
  ret i32 %index
}

; CHECK-DAG: .amdhsa_uses_dynamic_stack 1
; CHECK-DAG: .uses_dynamic_stack: true
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %value = alloca i32, addrspace(5)
  %index = call i32 @index()
  %mine = getelementptr i32, ptr addrspace(3) @own, i32 %index
  store volatile i32 %index, ptr addrspace(3) %mine
  store i32 %index, ptr addrspace(5) %value
  %depth = and i32 %index, 3
  call void @fill(ptr addrspace(5) %value, i32 %depth)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %mirror = sub i32 79, %index
  %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %mirror
  %a = load i32, ptr addrspace(3) %theirs
  %b = load i32, ptr addrspace(5) %value
  %c = load volatile i32, ptr addrspace(3) %mine
  %ab = xor i32 %a, %b
  %sum = add i32 %ab, %c
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %start = mul i32 %group, 80
  %at = add i32 %start, %index
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %at
  store i32 %sum, ptr addrspace(1) %place
  ret void
}
