; Lanes take different ways through branches, nested loops with several exits, and a cycle with two
; entries. The interpreter gives the right values.
; DEFINE: %{run} = lathe run %s -mcpu=cypress -verify-machineinstrs --grid 70 --group 70 \
; DEFINE:   --buffer u32:70 --check
; RUN: %{run} --kernel nested -O0 | FileCheck %s --check-prefixes=CHECK,NESTED
; RUN: %{run} --kernel nested -O2 | FileCheck %s --check-prefixes=CHECK,NESTED
; RUN: %{run} --kernel two_entries -O0 | FileCheck %s
; RUN: %{run} --kernel swap -O0 | FileCheck %s --check-prefixes=CHECK,SWAP
; RUN: %{run} --kernel endless -O0 | FileCheck %s
; RUN: lathe compile -march=r600 -O0 < %s | FileCheck %s --check-prefix=ASM

; NESTED: arg0: 0 {{[1-9]}}
; SWAP: arg0: 12 21 12 21
; CHECK: check:

; ASM-LABEL: {{^}}nested:
; ASM: LOOP_START_DX10 @
; ASM: LOOP_START_DX10 @
; ASM: ALU_PUSH_BEFORE
; ASM-NEXT: JUMP @{{[0-9]+}} POP:1
; ASM-NEXT: LOOP_BREAK @
; ASM: END_LOOP @
; ASM: END_LOOP @
; ASM: CF_END
define amdgpu_kernel void @nested(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.r600.read.tidig.x()
  %skip = icmp eq i32 %id, 0
  br i1 %skip, label %done, label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %sum = phi i32 [ %id, %entry ], [ %merged, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %more ]
  %part = phi i32 [ %sum, %outer ], [ %grown, %more ]
  %grown = add i32 %part, %j
  %large = icmp ugt i32 %grown, 150
  br i1 %large, label %done, label %more
more:
  %j.next = add i32 %j, 1
  %limit = and i32 %id, 7
  %again = icmp ult i32 %j, %limit
  br i1 %again, label %inner, label %after
after:
  %odd = trunc i32 %grown to i1
  br i1 %odd, label %triple, label %latch
triple:
  %tripled = mul i32 %grown, 3
  br label %latch
latch:
  %merged = phi i32 [ %tripled, %triple ], [ %grown, %after ]
  %i.next = add i32 %i, 1
  %rounds = urem i32 %id, 5
  %repeat = icmp ult i32 %i, %rounds
  br i1 %repeat, label %outer, label %done
done:
  %result = phi i32 [ 0, %entry ], [ %part, %inner ], [ %merged, %latch ]
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @two_entries(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.r600.read.tidig.x()
  %odd = trunc i32 %id to i1
  br i1 %odd, label %left, label %right
left:
  %a = phi i32 [ %id, %entry ], [ %b.next, %right ]
  %a.next = add i32 %a, 7
  %stop = icmp ugt i32 %a.next, 100
  br i1 %stop, label %done, label %right
right:
  %b = phi i32 [ %id, %entry ], [ %a.next, %left ]
  %b.next = shl i32 %b, 1
  br label %left
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %a.next, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @swap(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.r600.read.tidig.x()
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 2, %entry ], [ %a, %loop ]
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i32 %i, 1
  %again = icmp ult i32 %i, %id
  br i1 %again, label %loop, label %done
done:
  %tens = mul i32 %a, 10
  %both = add i32 %tens, %b
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %both, ptr addrspace(1) %slot
  ret void
}

; No lane enters the loop, wherever it is placed.
define amdgpu_kernel void @endless(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.r600.read.tidig.x()
  %small = icmp ult i32 %id, 100
  br i1 %small, label %done, label %spin
spin:
  store volatile i32 1, ptr addrspace(1) %out
  br label %spin
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(1) %slot
  ret void
}
