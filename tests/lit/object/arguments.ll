; The arguments' layout and metadata are those of llc.
; RUN: %{python} %S/Inputs/against_llvm.py %s --llc
target triple = "amdgcn-amd-amdhsa"

define protected amdgpu_kernel void @values(i8 %a, i64 %b, i16 %c, <3 x i32> %d, half %e, { i8, double } %f,
    i1 %g, <2 x i8> %h, ptr addrspace(4) byref([5 x i32]) align 32 %i) #0 {
  ret void
}

define protected amdgpu_kernel void @pointers(ptr addrspace(1) noalias readonly %a, ptr addrspace(4) %b,
    ptr addrspace(3) align 16 %c, ptr %d) #0 !reqd_work_group_size !0 {
  ret void
}

define protected amdgpu_kernel void @hidden(ptr addrspace(1) %out) "uniform-work-group-size"="true" {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %hidden
  store i32 %groups, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-no-implicitarg-ptr" "amdgpu-flat-work-group-size"="64,64" }
!0 = !{i32 8, i32 4, i32 2}
