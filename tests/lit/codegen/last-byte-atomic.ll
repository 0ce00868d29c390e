; An atomic on a byte works on its whole word, which may reach past the last variable.
; DEFINE: %{run} = lathe run %s --grid 3 --group 3 --buffer u8:3
; RUN: %{run} -mcpu=gfx1100 --kernel global | FileCheck %s
; RUN: %{run} -mcpu=gfx1100 --kernel local | FileCheck %s
; RUN: %{run} -mcpu=gfx600 --kernel local | FileCheck %s
; CHECK: arg0: 0 2 4

@counter = addrspace(1) global i8 0
@shared = addrspace(3) global i8 poison

define amdgpu_kernel void @global(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) @counter, i8 2 monotonic
  %at = getelementptr i8, ptr addrspace(1) %out, i32 %id
  store i8 %old, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @local(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store i8 0, ptr addrspace(3) @shared
  %old = atomicrmw add ptr addrspace(3) @shared, i8 2 monotonic
  %at = getelementptr i8, ptr addrspace(1) %out, i32 %id
  store i8 %old, ptr addrspace(1) %at
  ret void
}
