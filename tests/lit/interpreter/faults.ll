; The interpreter stops at undefined behaviour, and names the work-item and the instruction.
; DEFINE: %{run} = lathe run %s -mcpu=gfx1100 --interpret --grid 4 --group 4 --buffer u32=5,6,0,8

; RUN: not %{run} --kernel divides 2>&1 | FileCheck %s --check-prefix=DIVIDES
; DIVIDES: udiv i32 100, %x{{.*}}work-item 2,0,0 of group 0,0,0: undefined behaviour: a division by zero
define amdgpu_kernel void @divides(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %x = load i32, ptr addrspace(1) %at
  %q = udiv i32 100, %x
  store i32 %q, ptr addrspace(1) %at
  ret void
}

; RUN: not %{run} --kernel overruns 2>&1 | FileCheck %s --check-prefix=OVERRUNS
; OVERRUNS: store i32 1{{.*}}work-item 3,0,0
define amdgpu_kernel void @overruns(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr [1 x i32], ptr addrspace(1) %data, i32 %id, i32 1
  store i32 1, ptr addrspace(1) %at
  ret void
}

; RUN: not %{run} --kernel branches 2>&1 | FileCheck %s --check-prefix=BRANCHES
; BRANCHES: br i1 %small{{.*}}work-item 2,0,0{{.*}} is poison
define amdgpu_kernel void @branches(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %less = sub nuw i32 1, %id
  %small = icmp eq i32 %less, 0
  br i1 %small, label %write, label %done
write:
  store i32 1, ptr addrspace(1) %data
  br label %done
done:
  ret void
}

; RUN: not %{run} --kernel forgets 2>&1 | FileCheck %s --check-prefix=FORGETS
; FORGETS: work-item 1,0,0{{.*}}uninitialized memory
define amdgpu_kernel void @forgets(ptr addrspace(1) %data) {
  %indices = alloca [4 x i32], addrspace(5)
  store i32 0, ptr addrspace(5) %indices
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(5) %indices, i32 %id
  %index = load i32, ptr addrspace(5) %own
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %index
  store i32 1, ptr addrspace(1) %at
  ret void
}

; RUN: not %{run} --kernel spins --max-steps 1000 2>&1 | FileCheck %s --check-prefix=SPINS
; SPINS: the limit of 1000 steps
define amdgpu_kernel void @spins(ptr addrspace(1) %data) {
  br label %again
again:
  br label %again
}

; RUN: not %{run} --kernel assumes 2>&1 | FileCheck %s --check-prefix=ASSUMES
; ASSUMES: work-item 3,0,0{{.*}}the assumption does not hold
define amdgpu_kernel void @assumes(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %small = icmp ult i32 %id, 3
  call void @llvm.assume(i1 %small)
  ret void
}
