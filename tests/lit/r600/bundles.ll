; Independent instructions share a bundle, results are forwarded, and signs become modifiers.
; RUN: lathe compile -march=r600 -verify-machineinstrs < %s | FileCheck %s
; RUN: lathe run %s -march=r600 --grid 1 --group 1 --buffer f32:4 --arg f32=1,-2,3,-4 \
; RUN:   --arg f32=0.5 | FileCheck %s --check-prefix=VALUES

; VALUES: arg0: -0.5 -1.5 -2.5 -3.5
; CHECK-LABEL: {{^}}k:
; CHECK-NEXT: ALU {{[0-9]+}}, @4, KC0[CB0:0-32], KC1[]
; CHECK-NEXT: MEM_RAT_CACHELESS STORE_RAW [[ROW:T[0-9]+]].XYZW, T{{[0-9]+}}.X, 1
; CHECK-NEXT: CF_END
; CHECK-NEXT: PAD
; CHECK-NEXT: ALU clause starting at 4:
; CHECK-DAG: ADD [[ROW]].Z, KC0[4].Y, -|KC0[3].W|
; CHECK-DAG: ADD * [[ROW]].W, KC0[4].Y, -|KC0[4].X|
; CHECK-NOT: MOV
define amdgpu_kernel void @k(ptr addrspace(1) %out, <4 x float> %x, float %y) {
  %first = insertelement <4 x float> poison, float %y, i32 0
  %all = shufflevector <4 x float> %first, <4 x float> poison, <4 x i32> zeroinitializer
  %size = call <4 x float> @llvm.fabs.v4f32(<4 x float> %x)
  %rest = fsub <4 x float> %all, %size
  store <4 x float> %rest, ptr addrspace(1) %out
  ret void
}
