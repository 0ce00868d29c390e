; Zero counts agree with the interpreter on every GPU, and with each instruction switched off: for
; all 16-bit and 8-bit inputs, and for 0, -1 and each single bit of 32 and 64, uniform or not.
; RUN: %{each-gpu} lathe run %s --check --quiet --kernel narrow --grid 65536 --group 256 --buffer u8:262144
; DEFINE: %{wide} = lathe run %s --check --quiet --kernel wide --grid 66 --group 66 --buffer u32:528
; RUN: %{each-gpu} %{wide}
; RUN: %{each-gpu} lathe run %s --check --quiet --kernel uniform --grid 66 --group 1 --buffer u32:528

; RUN: %{wide} --stats -mcpu=gfx900 -mattr=-ffbl | FileCheck %s --check-prefix=BY-CTPOP --implicit-check-not=_ctz
; RUN: %{wide} --stats -mcpu=gfx900 -mattr=-ffbh | FileCheck %s --check-prefix=BY-CTTZ --implicit-check-not=_clz
; RUN: %{wide} --stats -mcpu=gfx900 -mattr=-ffbl,-bcnt | FileCheck %s --check-prefix=BY-CTLZ --implicit-check-not=_ctz --implicit-check-not=_bcnt
; RUN: %{wide} --stats -mcpu=gfx900 -mattr=-ffbl,-ffbh,-bcnt | FileCheck %s --check-prefix=BY-HAND --implicit-check-not=_c{{[lt]}}z --implicit-check-not=_bcnt
; BY-CTPOP: v_bcnt_u32_b32
; BY-CTTZ: v_bfrev_b32
; BY-CTLZ: v_clz_i32_u32
; BY-HAND: v_mul_lo_u32

define amdgpu_kernel void @narrow(ptr addrspace(1) %out) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %item = call i32 @llvm.r600.read.tidig.x()
  %first = shl i32 %group, 8
  %id = add i32 %first, %item
  %half = trunc i32 %id to i16
  %byte = trunc i32 %id to i8
  %low16 = call i16 @llvm.cttz.i16(i16 %half, i1 false)
  %high16 = call i16 @llvm.ctlz.i16(i16 %half, i1 false)
  %low8 = call i8 @llvm.cttz.i8(i8 %byte, i1 false)
  %high8 = call i8 @llvm.ctlz.i8(i8 %byte, i1 true)
  %zero = icmp eq i8 %byte, 0
  %high8.or = select i1 %zero, i8 -1, i8 %high8
  %a = trunc i16 %low16 to i8
  %b = trunc i16 %high16 to i8
  %v0 = insertelement <4 x i8> poison, i8 %a, i32 0
  %v1 = insertelement <4 x i8> %v0, i8 %b, i32 1
  %v2 = insertelement <4 x i8> %v1, i8 %low8, i32 2
  %v3 = insertelement <4 x i8> %v2, i8 %high8.or, i32 3
  %place = getelementptr <4 x i8>, ptr addrspace(1) %out, i32 %id
  store <4 x i8> %v3, ptr addrspace(1) %place
  ret void
}

; Case 64 is 0 and case 65 is -1.
define internal void @count(ptr addrspace(1) %out, i32 %case) {
  %amount = zext i32 %case to i64
  %bit = shl i64 1, %amount
  %other = sub i64 64, %amount
  %single = icmp ult i32 %case, 64
  %x = select i1 %single, i64 %bit, i64 %other
  %word = trunc i64 %x to i32
  %odd = trunc i64 %x to i37
  %zero = icmp eq i64 %x, 0

  %c0 = call i32 @llvm.cttz.i32(i32 %word, i1 false)
  %c1 = call i32 @llvm.ctlz.i32(i32 %word, i1 false)
  %low = call i64 @llvm.cttz.i64(i64 %x, i1 false)
  %c2 = trunc i64 %low to i32
  %high = call i64 @llvm.ctlz.i64(i64 %x, i1 false)
  %c3 = trunc i64 %high to i32
  %is.width = icmp eq i32 %c0, 32
  %c4 = select i1 %is.width, i32 -1, i32 %c0
  %c5 = select i1 %zero, i32 -1, i32 %c3
  %odd.low = call i37 @llvm.cttz.i37(i37 %odd, i1 false)
  %c6 = trunc i37 %odd.low to i32
  %odd.high = call i37 @llvm.ctlz.i37(i37 %odd, i1 false)
  %c7 = trunc i37 %odd.high to i32

  %v0 = insertelement <8 x i32> poison, i32 %c0, i32 0
  %v1 = insertelement <8 x i32> %v0, i32 %c1, i32 1
  %v2 = insertelement <8 x i32> %v1, i32 %c2, i32 2
  %v3 = insertelement <8 x i32> %v2, i32 %c3, i32 3
  %v4 = insertelement <8 x i32> %v3, i32 %c4, i32 4
  %v5 = insertelement <8 x i32> %v4, i32 %c5, i32 5
  %v6 = insertelement <8 x i32> %v5, i32 %c6, i32 6
  %v7 = insertelement <8 x i32> %v6, i32 %c7, i32 7
  %place = getelementptr <8 x i32>, ptr addrspace(1) %out, i32 %case
  store <8 x i32> %v7, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @wide(ptr addrspace(1) %out) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  call void @count(ptr addrspace(1) %out, i32 %item)
  ret void
}

define amdgpu_kernel void @uniform(ptr addrspace(1) %out) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  call void @count(ptr addrspace(1) %out, i32 %group)
  ret void
}
