; A sum over the odd lanes of eight passes through the even ones, which must keep their own values.
; RUN: sh %S/Inputs/beside-llc.sh %s %t "tahiti gfx900 gfx1100" --grid 8 --group 8 --buffer u32=1,2,3,4,5,6,7,8 | FileCheck %s
; CHECK: arg0: 100 20 300 20 500 20 700 20

; RUN: sed 's/set.inactive.i32(i32 %%x, i32 0)/readlane.i32(i32 %%x, i32 0)/' %s | not lathe compile -mcpu=gfx900 2>&1 | FileCheck %s --check-prefix=LOADED
; LOADED: inactive lanes can run only 512 operations without memory or branches

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @sum(ptr addrspace(1) %data) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %data, i32 %lane
  %x = load i32, ptr addrspace(1) %place
  %own = mul i32 %x, 100
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %reduce, label %end

reduce:
  %one = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
  %other1 = call i32 @llvm.amdgcn.ds.swizzle(i32 %one, i32 1055)
  %two = add i32 %one, %other1
  %other2 = call i32 @llvm.amdgcn.ds.swizzle(i32 %two, i32 2079)
  %four = add i32 %two, %other2
  %other4 = call i32 @llvm.amdgcn.ds.swizzle(i32 %four, i32 4127)
  %eight = add i32 %four, %other4
  %first = call i32 @llvm.amdgcn.readlane.i32(i32 %eight, i32 0)
  %total = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %first)
  br label %end

end:
  %result = phi i32 [ %own, %entry ], [ %total, %reduce ]
  store i32 %result, ptr addrspace(1) %place
  ret void
}
