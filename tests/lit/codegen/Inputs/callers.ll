define amdgpu_kernel void @uniform(ptr addrspace(1) %out, i32 %x, i32 %turns) {
  %result = call i32 @f(i32 %x, i32 %turns)
  store i32 %result, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @divergent(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %result = call i32 @f(i32 %lane, i32 %lane)
  store i32 %result, ptr addrspace(1) %out
  ret void
}
