; Each product lies halfway between two bfloats, so the smallest addend decides the rounding.
; The addends have either sign, and lie around the last bit of the product as a double.
; DEFINE: %{run} = lathe run %s --check=%s --quiet --grid 2048,4 --group 64 --buffer u16:8192 \
; DEFINE:   --buffer bf16=17,19,27,-29
; RUN: %{run} -mcpu=gfx803 | FileCheck %s
; RUN: %{run} -mcpu=gfx1100 | FileCheck %s
; CHECK: the code and the IR agree

define amdgpu_kernel void @ties(ptr addrspace(1) %out, ptr addrspace(1) %factors) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %row = call i32 @llvm.amdgcn.workgroup.id.y()
  %first = mul i32 %group, 64
  %column = add i32 %first, %lane
  %source = getelementptr bfloat, ptr addrspace(1) %factors, i32 %row
  %factor = load bfloat, ptr addrspace(1) %source

  ; From 2^-48 to 2^-40.
  %short = trunc i32 %column to i16
  %signed = call i16 @llvm.fshr(i16 %short, i16 %short, i16 1)
  %bits = add i16 %signed, u0x2780
  %addend = bitcast i16 %bits to bfloat

  %result = call bfloat @llvm.fma(bfloat %factor, bfloat 17.0, bfloat %addend)
  %place = getelementptr [2048 x bfloat], ptr addrspace(1) %out, i32 %row, i32 %column
  store bfloat %result, ptr addrspace(1) %place
  ret void
}
