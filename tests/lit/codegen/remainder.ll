; frem is exact, however far apart the exponents are.
; RUN: lathe run %s -mcpu=gfx1100 --kernel single --grid 8 --group 8 --check \
; RUN:   --buffer f32=1e38,-7.5,3,inf,1,5,-4,1e30 --buffer f32=3e-44,2,7,1,0,inf,2,0.7 | FileCheck %s
; CHECK: arg0: 1e-45 -1.5 3 nan nan 5 -0 0.47682148
; RUN: lathe run %s -mcpu=gfx1100 --kernel double --grid 64 --group 64 --check --random 1 \
; RUN:   --buffer f64:64 --buffer f64:64
; RUN: lathe run %s -mcpu=gfx1100 --kernel double --grid 3 --group 3 --check \
; RUN:   --buffer f64=1e308,-1e100,1e-310 --buffer f64=1.5e-323,3,3e-320

define amdgpu_kernel void @single(ptr addrspace(1) %xs, ptr addrspace(1) %ys) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %px = getelementptr float, ptr addrspace(1) %xs, i32 %i
  %py = getelementptr float, ptr addrspace(1) %ys, i32 %i
  %x = load float, ptr addrspace(1) %px
  %y = load float, ptr addrspace(1) %py
  %r = frem float %x, %y
  store float %r, ptr addrspace(1) %px
  ret void
}

define amdgpu_kernel void @double(ptr addrspace(1) %xs, ptr addrspace(1) %ys) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %px = getelementptr double, ptr addrspace(1) %xs, i32 %i
  %py = getelementptr double, ptr addrspace(1) %ys, i32 %i
  %x = load double, ptr addrspace(1) %px
  %y = load double, ptr addrspace(1) %py
  %r = frem double %x, %y
  store double %r, ptr addrspace(1) %px
  ret void
}
