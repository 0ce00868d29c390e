; y[i] = a * x[i] + y[i] for each i below n, in work-groups of any size.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @saxpy(float %a, ptr addrspace(1) %x, ptr addrspace(1) %y, i32 %n) {
entry:
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %size.address = getelementptr i8, ptr addrspace(4) %hidden, i64 12
  %size.16 = load i16, ptr addrspace(4) %size.address
  %size = zext i16 %size.16 to i32
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %group, %size
  %i = add i32 %first, %item
  %inside = icmp ult i32 %i, %n
  br i1 %inside, label %update, label %done

update:
  %index = zext i32 %i to i64
  %x.address = getelementptr float, ptr addrspace(1) %x, i64 %index
  %y.address = getelementptr float, ptr addrspace(1) %y, i64 %index
  %x.value = load float, ptr addrspace(1) %x.address
  %y.value = load float, ptr addrspace(1) %y.address
  %sum = call float @llvm.fma.f32(float %a, float %x.value, float %y.value)
  store float %sum, ptr addrspace(1) %y.address
  br label %done

done:
  ret void
}
