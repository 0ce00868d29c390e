; Each lane samples one of two images, so a loop serves one descriptor in each round.
; RUN: lathe compile %s -mcpu=gfx1100 -verify-machineinstrs | FileCheck %s
; DEFINE: %{run} = lathe run %s -mcpu=gfx1100 --grid 4 --group 4 --check \
; DEFINE:   --image rg32f:1x1=1,2 --image rg32f:1x1=30,40 --sampler nearest --buffer f32:4
; RUN: %{run} -O0 | FileCheck %s --check-prefix=VALUES
; RUN: %{run} -O2 | FileCheck %s --check-prefix=VALUES

; CHECK: v_readfirstlane_b32
; CHECK: image_sample_lz
; VALUES: arg3: 70 3 70 3
define amdgpu_kernel void @k(ptr addrspace(4) %odd, ptr addrspace(4) %even, ptr addrspace(4) %how,
                             ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %isOdd = trunc i32 %id to i1
  %chosen = select i1 %isOdd, ptr addrspace(4) %odd, ptr addrspace(4) %even
  %image = load <8 x i32>, ptr addrspace(4) %chosen
  %sampler = load <4 x i32>, ptr addrspace(4) %how
  %pixel = call <2 x float> @llvm.amdgcn.image.sample.lz.2d.v2f32.f32(
      i32 3, float 0.5, float 0.5, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %red = extractelement <2 x float> %pixel, i32 0
  %green = extractelement <2 x float> %pixel, i32 1
  %sum = fadd float %red, %green
  %place = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %sum, ptr addrspace(1) %place
  ret void
}
