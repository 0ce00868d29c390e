; A value outside its stated range is poison, so the code may give anything for it.
; RUN: lathe run %s -mcpu=gfx1100 --check --grid 2 --group 2 --buffer u32=7,256 | FileCheck %s
; CHECK: arg0: 7 256

define amdgpu_kernel void @masks(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %x = load i32, ptr addrspace(1) %at, !range !{i32 0, i32 256}
  %byte = and i32 %x, 255
  store volatile i32 %byte, ptr addrspace(1) %at
  ret void
}
