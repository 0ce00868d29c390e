; Shaders that return values, demote pixels, and have scratch and constant data.
; RUN: split-file %s %t
; DEFINE: %{beside} = sh %S/Inputs/beside-llc.sh

; Integers and doubles come back in scalar registers, and floats in vector registers.
; RUN: %{beside} %t/vertex.ll %t/run "tahiti tonga gfx900" --grid 3 --group 3 --arg u32=7 --results 3,3 | FileCheck %s --check-prefix=VERTEX
; RUN: sed 's/amdgcn-mesa-mesa3d/amdgcn/' %t/vertex.ll > %t/plain.ll
; RUN: %{beside} %t/plain.ll %t/run tonga --grid 3 --group 3 --arg u32=7 --results 3,3 | FileCheck %s --check-prefix=VERTEX
; VERTEX: result[0,0]: 8 0 1075576832 2 0.5 -2
; VERTEX-NEXT: result[1,0]: 8 0 1075576832 3 0.5 -3
; VERTEX-NEXT: result[2,0]: 8 0 1075576832 5 0.5 -5

; RUN: lathe compile %t/vertex.ll -mcpu=tonga | FileCheck %s --implicit-check-not=s_endpgm --implicit-check-not=s_setpc --check-prefix=CODE
; CODE: main:
; RUN: not lathe run %t/vertex.ll -mcpu=tonga --grid 1 --group 1 --arg u32=7 2>&1 | FileCheck %s --check-prefix=UNSAID
; UNSAID: the shader returns values: say in how many registers with --results

; Pixels from x = 1 on are demoted. The second still serves the derivative of the first, and the
; second wave has no pixel left.
; RUN: %{beside} %t/pixel.ll %t/run "tonga gfx900" --grid 8,1 --group 4,1 --arg u32=9 --results 1,2 | FileCheck %s --check-prefix=PIXEL --implicit-check-not=result
; PIXEL: result[0,0]: 9 1 0

;--- vertex.ll
target triple = "amdgcn-mesa-mesa3d"

@primes = internal addrspace(4) constant [4 x float] [float 2.0, float 3.0, float 5.0, float 7.0]

define amdgpu_vs { i32, float, double, <2 x float> } @main(i32 inreg %uniform, i32 %vertex) {
  %slot = alloca float, addrspace(5)
  %place = getelementptr float, ptr addrspace(4) @primes, i32 %vertex
  %prime = load float, ptr addrspace(4) %place
  store volatile float %prime, ptr addrspace(5) %slot
  %again = load volatile float, ptr addrspace(5) %slot
  %next = add i32 %uniform, 1
  %wide = uitofp i32 %uniform to double
  %negated = fneg float %prime
  %pair = insertelement <2 x float> <float 0.5, float poison>, float %negated, i32 1
  %a = insertvalue { i32, float, double, <2 x float> } poison, i32 %next, 0
  %b = insertvalue { i32, float, double, <2 x float> } %a, float %again, 1
  %c = insertvalue { i32, float, double, <2 x float> } %b, double %wide, 2
  %d = insertvalue { i32, float, double, <2 x float> } %c, <2 x float> %pair, 3
  ret { i32, float, double, <2 x float> } %d
}

;--- pixel.ll
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps { i32, float, float } @main(i32 inreg %uniform, <2 x float> %weights) {
  %i = extractelement <2 x float> %weights, i32 0
  %x = fmul float %i, 8.0
  %stays = fcmp olt float %x, 1.0
  call void @llvm.amdgcn.wqm.demote(i1 %stays)
  %live = call i1 @llvm.amdgcn.live.mask()
  %flag = uitofp i1 %live to float
  ; Each lane reads the right pixel of its row.
  %right = call float @llvm.amdgcn.update.dpp.f32(float %x, float %x, i32 245, i32 15, i32 15, i1 false)
  %right.flag = call float @llvm.amdgcn.update.dpp.f32(float %flag, float %flag, i32 245, i32 15, i32 15, i1 false)
  %difference = fsub float %right, %x
  %slope = call float @llvm.amdgcn.wqm.f32(float %difference)
  %right.live = call float @llvm.amdgcn.wqm.f32(float %right.flag)
  %a = insertvalue { i32, float, float } poison, i32 %uniform, 0
  %b = insertvalue { i32, float, float } %a, float %slope, 1
  %c = insertvalue { i32, float, float } %b, float %right.live, 2
  ret { i32, float, float } %c
}
