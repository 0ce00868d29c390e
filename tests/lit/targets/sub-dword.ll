; From gfx8 to gfx10, an instruction reads a byte or a half of a register by itself.
; RUN: lathe compile %s -mcpu=tonga -verify-machineinstrs | FileCheck %s
; RUN: lathe compile %s -mcpu=gfx942 -verify-machineinstrs | FileCheck %s
; RUN: lathe compile %s -mcpu=gfx1030 -verify-machineinstrs | FileCheck %s
; RUN: sh %S/Inputs/round-trip.sh %s %t amdgcn-amd-amdhsa gfx802
; RUN: sh %S/Inputs/round-trip.sh %s %t amdgcn-amd-amdhsa gfx1030
; DEFINE: %{run} = lathe run %s --check --quiet --random 1 --grid 64 --group 64 --buffer u32:64
; RUN: %{each-gpu} %{run}

; CHECK-LABEL: {{^}}fields:
; CHECK-NOT: v_bfe
; CHECK-DAG: v_mul_i32_i24_sdwa v{{[0-9]+}}, sext({{.*}} src0_sel:BYTE_1 src1_sel:BYTE_2
; CHECK-DAG: v_cvt_f32_f16_sdwa {{.*}} src0_sel:WORD_1
; CHECK-NOT: v_bfe
; CHECK: s_endpgm
define amdgpu_kernel void @fields(ptr addrspace(1) %data) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %data, i32 %item
  %word = load volatile i32, ptr addrspace(1) %place
  %bytes = bitcast i32 %word to <4 x i8>
  %second = extractelement <4 x i8> %bytes, i32 1
  %third = extractelement <4 x i8> %bytes, i32 2
  %signed = sext i8 %second to i32
  %unsigned = zext i8 %third to i32
  %product = mul i32 %signed, %unsigned
  %halves = bitcast i32 %word to <2 x half>
  %upper = extractelement <2 x half> %halves, i32 1
  %float = fpext half %upper to float
  %rounded = call i32 @llvm.fptosi.sat(float %float)
  %result = xor i32 %product, %rounded
  store i32 %result, ptr addrspace(1) %place
  ret void
}
