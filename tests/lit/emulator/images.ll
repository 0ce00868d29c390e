; Samples a row of two pixels at four places, and stores the results to a second image.
; RUN: sh %S/../targets/Inputs/round-trip.sh %s %t amdgcn-amd-amdhsa gfx1201
; RUN: %{llc}
; DEFINE: %{run} = lathe run %t.hsaco --check=%s --grid 4 --group 4 --image r32f:2x1=0.25,0.75
; DEFINE: %{places} = --buffer f32=-0.5,0.75,1.5,2.5

; RUN: %{run} --sampler nearest %{places} --image r32f:4x1 | FileCheck %s --check-prefix=EDGE
; EDGE: arg3: 0.25 0.25 0.75 0.75
; RUN: %{run} --sampler linear,border %{places} --image r32f:4x1 | FileCheck %s --check-prefix=LINEAR
; LINEAR: arg3: 0 0.375 0.75 0
; RUN: %{run} --sampler repeat %{places} --image r8:4x1 | FileCheck %s --check-prefix=REPEAT
; REPEAT: arg3: 191 64 191 64
; RUN: %{run} --sampler normalized,mirror --buffer f32=-0.25,0.75,1.25,1.75 --image rg16f:3x1 \
; RUN:   | FileCheck %s --check-prefix=MIRROR
; MIRROR: arg3: 0.25 0 0.75 0 0.75 0{{$}}

; RUN: not %{run} --sampler cubic 2>&1 | FileCheck %s --check-prefix=SAMPLER
; SAMPLER: expected nearest, linear
; RUN: not %{run} --image rgb8:1x1 2>&1 | FileCheck %s --check-prefix=FORMAT
; FORMAT: expected a format first
; RUN: not %{run} --image rgba8:2x1=1,2,3 2>&1 | FileCheck %s --check-prefix=COUNT
; COUNT: expected 8 values of type u8
; RUN: not %{run} --sampler nearest %{places} --buffer u32:12 2>&1 | FileCheck %s --check-prefix=PLAIN
; PLAIN: its descriptor is not that of a 2D image

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(4) %in, ptr addrspace(4) %how,
                                ptr addrspace(1) %places, ptr addrspace(4) %out) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr float, ptr addrspace(1) %places, i32 %item
  %x = load float, ptr addrspace(1) %place
  %source = load <8 x i32>, ptr addrspace(4) %in
  %sampler = load <4 x i32>, ptr addrspace(4) %how
  %pixel = call <4 x float> @llvm.amdgcn.image.sample.lz.2d.v4f32.f32(
      i32 15, float %x, float 0.5, <8 x i32> %source, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %target = load <8 x i32>, ptr addrspace(4) %out
  call void @llvm.amdgcn.image.store.2d.v4f32.i32(
      <4 x float> %pixel, i32 15, i32 %item, i32 0, <8 x i32> %target, i32 0, i32 0)
  ret void
}
