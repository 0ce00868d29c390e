; RUN: lathe compile %s -mcpu=gfx1100 | FileCheck %s
; DEFINE: %{run} = lathe run %s -mcpu=gfx1100 --grid 32 --group 32 --random 1 --check
; RUN: %{run} --kernel floats --buffer f16:64 --arg f16=1.5
; RUN: %{run} --kernel integers --buffer u16:64
; RUN: %{run} --kernel gather --buffer u16:64 --buffer u16:256

; CHECK-LABEL: floats:
; CHECK:     v_pk_mul_f16
; CHECK:     v_pk_add_f16 {{.*}} neg_lo:[0,1] neg_hi:[0,1]
; CHECK-NOT: v_perm
; CHECK:     s_endpgm
define amdgpu_kernel void @floats(ptr addrspace(1) %data, half %scale) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr inbounds <2 x half>, ptr addrspace(1) %data, i32 %id
  %x = load <2 x half>, ptr addrspace(1) %place
  %first = insertelement <2 x half> poison, half %scale, i32 0
  %both = shufflevector <2 x half> %first, <2 x half> poison, <2 x i32> zeroinitializer
  %scaled = fmul <2 x half> %x, %both
  %result = fsub <2 x half> %scaled, %x
  store <2 x half> %result, ptr addrspace(1) %place
  ret void
}

; CHECK-LABEL: integers:
; CHECK:     v_pk_mul_lo_u16
; CHECK:     v_pk_add_u16
; CHECK-NOT: v_perm
; CHECK:     s_endpgm
define amdgpu_kernel void @integers(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr inbounds <2 x i16>, ptr addrspace(1) %data, i32 %id
  %x = load <2 x i16>, ptr addrspace(1) %place
  %square = mul <2 x i16> %x, %x
  %result = add <2 x i16> %square, <i16 3, i16 -2>
  store <2 x i16> %result, ptr addrspace(1) %place
  ret void
}

; CHECK-LABEL: gather:
; CHECK:      global_load_{{[iu]}}16 [[WORD:v[0-9]+]],
; CHECK-NEXT: global_load_d16_hi_b16 [[WORD]],
; CHECK-NOT:  v_perm
; CHECK:      s_endpgm
define amdgpu_kernel void @gather(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %near = getelementptr inbounds i16, ptr addrspace(1) %in, i32 %id
  %far = getelementptr inbounds i16, ptr addrspace(1) %near, i32 100
  %low = load i16, ptr addrspace(1) %near
  %high = load i16, ptr addrspace(1) %far
  %first = insertelement <2 x i16> poison, i16 %low, i32 0
  %both = insertelement <2 x i16> %first, i16 %high, i32 1
  %place = getelementptr inbounds <2 x i16>, ptr addrspace(1) %out, i32 %id
  store <2 x i16> %both, ptr addrspace(1) %place
  ret void
}
