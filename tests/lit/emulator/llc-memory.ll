; llc's code for flat pointers, atomics, a call and a table of addresses, over partial groups of
; several waves, agrees with the interpreter.
; RUN: %{llc}
; RUN: lathe run %t.hsaco --grid 150 --group 96 --buffer u32:150 --buffer u32=0,0,7,0 --check=%s \
; RUN:   | FileCheck %s
; CHECK: arg0: 40 51 42 53
; CHECK: arg1: 11175 149 7 0
; CHECK: check:

target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global [96 x i32] poison
@forty = internal addrspace(1) global i32 40
@fifty = internal addrspace(1) global i32 50
@table = internal addrspace(4) constant [2 x ptr addrspace(1)]
    [ptr addrspace(1) @forty, ptr addrspace(1) @fifty]

define internal i32 @add_through(ptr %place, i32 %left, i32 %right) noinline {
  store volatile i32 %left, ptr %place
  %back = load volatile i32, ptr %place
  %sum = add i32 %back, %right
  ret i32 %sum
}

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %totals) {
  %private = alloca i32, addrspace(5)
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %group, 96
  %id = add i32 %first, %item

  %odd = and i32 %id, 1
  %entry = getelementptr ptr addrspace(1), ptr addrspace(4) @table, i32 %odd
  %number.place = load ptr addrspace(1), ptr addrspace(4) %entry
  %number = load i32, ptr addrspace(1) %number.place

  %local = getelementptr i32, ptr addrspace(3) @shared, i32 %item
  %local.flat = addrspacecast ptr addrspace(3) %local to ptr
  %private.flat = addrspacecast ptr addrspace(5) %private to ptr
  %is.odd = trunc i32 %odd to i1
  %place = select i1 %is.odd, ptr %local.flat, ptr %private.flat
  %sum = call i32 @add_through(ptr %place, i32 %number, i32 %id)
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %slot

  %largest = getelementptr i32, ptr addrspace(1) %totals, i32 1
  %guarded = getelementptr i32, ptr addrspace(1) %totals, i32 2
  atomicrmw add ptr addrspace(1) %totals, i32 %id syncscope("agent") monotonic
  atomicrmw umax ptr addrspace(1) %largest, i32 %id syncscope("agent") monotonic
  cmpxchg ptr addrspace(1) %guarded, i32 8, i32 %id syncscope("agent") monotonic monotonic
  ret void
}
