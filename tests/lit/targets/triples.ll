; Each triple has its own place for the arguments, its own way to find scratch, and its own object.
; RUN: lathe compile %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 | FileCheck %s --check-prefix=HSA
; RUN: lathe compile %s -mtriple=amdgcn-mesa-mesa3d -mcpu=tonga | FileCheck %s --check-prefix=MESA
; RUN: lathe compile %s -march=amdgcn | FileCheck %s --check-prefix=PLAIN

; RUN: sh %S/Inputs/round-trip.sh %s %t amdgcn-amd-amdhsa gfx600
; RUN: sh %S/Inputs/round-trip.sh %s %t amdgcn-mesa-mesa3d gfx802
; RUN: sh %S/Inputs/round-trip.sh %s %t amdgcn-mesa-mesa3d gfx900
; RUN: sh %S/Inputs/round-trip.sh %s %t amdgcn gfx600

; A linked code object is always for HSA, so the kernel runs whatever its triple.
; RUN: lathe run %s -march=amdgcn --grid 1 --group 1 --buffer u32:1 --arg u32=3 | FileCheck %s --check-prefix=RESULT
; RESULT: arg0: 3

; RUN: lathe compile %s -mcpu=gfx900:xnack- | FileCheck %s --check-prefix=ID
; ID: .amdgcn_target "amdgcn-amd-amdhsa--gfx900:xnack-"

; HSA: .amdgcn_target "amdgcn-amd-amdhsa--gfx900"
; HSA: s_add_u32 s{{[0-9]+}}, s0, s7
; HSA: s_load_dword{{.*}}, s[4:5], 0x0
; HSA: .amdhsa_system_sgpr_private_segment_wavefront_offset 1

; MESA: .section .AMDGPU.config
; MESA: .amdgpu_hsa_kernel through_scratch
; MESA: enable_sgpr_private_segment_buffer = 1
; MESA: s_load_dword{{.*}}, s[4:5], 0x0
; MESA: .amd_amdgpu_isa "amdgcn-mesa-mesa3d--gfx802"

; PLAIN: .section .AMDGPU.config
; PLAIN: s_mov_b32 s{{[0-9]+}}, SCRATCH_RSRC_DWORD0
; PLAIN: s_load_dword{{.*}}, s[0:1], 0x9
; PLAIN: .amd_amdgpu_isa "amdgcn----gfx600"

define amdgpu_kernel void @through_scratch(ptr addrspace(1) %out, i32 %index) {
  %frame = alloca [100 x i32], addrspace(5)
  %place = getelementptr i32, ptr addrspace(5) %frame, i32 %index
  store volatile i32 %index, ptr addrspace(5) %place
  %back = load volatile i32, ptr addrspace(5) %place
  store i32 %back, ptr addrspace(1) %out
  ret void
}
