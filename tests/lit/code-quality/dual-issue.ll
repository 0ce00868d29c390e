; RUN: lathe compile %s -mcpu=gfx1100 | FileCheck %s
; RUN: lathe run %s -mcpu=gfx1100 --kernel k --grid 32 --group 32 --buffer f32:128 --random 1 --check

; CHECK-LABEL: k:
; CHECK:     v_dual_mul_f32 {{.*}} :: v_dual_mul_f32
; CHECK:     v_dual_mul_f32 {{.*}} :: v_dual_mul_f32
; CHECK-NOT: v_mul_f32
define amdgpu_kernel void @k(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr inbounds <4 x float>, ptr addrspace(1) %data, i32 %id
  %x = load <4 x float>, ptr addrspace(1) %place
  %square = fmul <4 x float> %x, %x
  store <4 x float> %square, ptr addrspace(1) %place
  ret void
}
