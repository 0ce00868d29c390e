; A pixel shader with a derivative, a kill and a constant buffer. Its grid has one row, so the other
; half of each quad must run without exporting. Attribute 0 is x in pixels; a pixel beyond the
; constant is killed, and in the second wave all are.
; DEFINE: %{run} = --grid 8,1 --group 4,1 --table 16 --buffer f32=0,3 --arg u32=77 --attribute 0,0,0,0,8,0,0,0,0,2,0,0
; RUN: lathe run %s -mcpu=tonga %{run} | FileCheck %s
; RUN: lathe run %s -mcpu=gfx900 -O0 %{run} | FileCheck %s
; RUN: lathe run %s -mcpu=gfx1030 %{run} | FileCheck %s
; RUN: llc %s -mcpu=gfx900 -filetype=obj -o %t.o && lathe run %t.o %{run} | FileCheck %s
; CHECK: mrt0[0,0]: 0.5 2 3 -
; CHECK-NEXT: mrt0[1,0]: 1.5 2 3 -
; CHECK-NEXT: mrt0[2,0]: 2.5 2 3 -
; CHECK-NEXT: arg1: 0 3

; RUN: sh %S/Inputs/round-trip.sh %s %t amdgcn-mesa-mesa3d gfx802
; RUN: sh %S/Inputs/round-trip.sh %s %t amdgcn-mesa-mesa3d gfx1030

; Only the second kind of weights has registers.
; RUN: lathe compile %s -mcpu=tonga | FileCheck %s --check-prefix=SETTINGS
; SETTINGS: .long 165580
; SETTINGS-NEXT: .long 2
; SETTINGS-NEXT: .long 165584
; SETTINGS-NEXT: .long 2

; RUN: not lathe compile %s -mcpu=tonga -mtriple=amdgcn-amd-amdhsa 2>&1 | FileCheck %s --check-prefix=HSA
; HSA: in function 'main': HSA has no shaders
; RUN: not lathe compile %s -mcpu=gfx1100 2>&1 | FileCheck %s --check-prefix=GFX11
; GFX11: gfx1100 has no instruction for 'amdgcn.interp.p1'

target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(6) inreg %table, i32 inreg %primitive, <2 x float> %unused, <2 x float> %weights) #0 {
  %i = extractelement <2 x float> %weights, i32 0
  %j = extractelement <2 x float> %weights, i32 1
  %x.half = call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 0, i32 %primitive)
  %x = call float @llvm.amdgcn.interp.p2(float %x.half, float %j, i32 0, i32 0, i32 %primitive)
  %y.half = call float @llvm.amdgcn.interp.p1(float %i, i32 1, i32 0, i32 %primitive)
  %y = call float @llvm.amdgcn.interp.p2(float %y.half, float %j, i32 1, i32 0, i32 %primitive)

  ; Each lane reads the pixel below it in its quad.
  %below = call float @llvm.amdgcn.update.dpp.f32(float %y, float %y, i32 238, i32 15, i32 15, i1 false)
  %difference = fsub float %below, %y
  %slope = call float @llvm.amdgcn.wqm.f32(float %difference)

  %slot = getelementptr inbounds <4 x i32>, ptr addrspace(6) %table, i32 1
  %constants = load <4 x i32>, ptr addrspace(6) %slot
  %limit = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %constants, i32 4, i32 0)
  %keep = fcmp olt float %x, %limit
  call void @llvm.amdgcn.kill(i1 %keep)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 7, float %x, float %slope, float %limit, float poison, i1 true, i1 true)
  ret void
}

attributes #0 = { "amdgpu-32bit-address-high-bits"="0xffff8000" }
