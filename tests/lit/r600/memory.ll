; Each kind of memory gives the same values with lathe's code and with llc's.
; RUN: lathe compile -mcpu=cypress -verify-machineinstrs -O0 %s -o %t.O0.o
; RUN: lathe compile -mcpu=cypress -verify-machineinstrs -O2 %s -o %t.O2.o
; RUN: llc -mcpu=cypress -filetype=obj %s -o %t.llc.o
; DEFINE: %{object} =
; DEFINE: %{run} = lathe run %{object} --grid 4 --group 2
; DEFINE: %{all} = %{run} --kernel bytes --buffer u8:6 --arg u8=10 --buffer u16=1,2,3,4 > %t && \
; DEFINE:   %{run} --kernel table --buffer u32:4 --arg u32=5,6,7,8 >> %t && \
; DEFINE:   FileCheck %s < %t
; REDEFINE: %{object} = %t.O0.o
; RUN: %{all}
; REDEFINE: %{object} = %t.O2.o
; RUN: %{all}
; REDEFINE: %{object} = %t.llc.o
; RUN: %{all}
; RUN: lathe run %t.O2.o --grid 1 --group 1 --kernel unaligned --buffer u8=0,1,2,3,4,5,6,7,8,9,0 \
; RUN:   | FileCheck %s --check-prefix=UNALIGNED
; RUN: lathe compile -mcpu=cypress < %s | FileCheck %s --check-prefix=ASM
; RUN: llvm-readelf -h -r %t.O2.o | FileCheck %s --check-prefix=ELF
target triple = "r600--"

; ELF: ELF32
; ELF: Flags: 0x9, cypress
; ELF: R_AMDGPU_ABS32 {{.*}} primes

define internal i32 @global_id() alwaysinline {
  %item = call i32 @llvm.r600.read.tidig.x()
  %group = call i32 @llvm.r600.read.tgid.x()
  %size = call i32 @llvm.r600.read.local.size.x()
  %first = mul i32 %group, %size
  %id = add i32 %first, %item
  ret i32 %id
}

; CHECK: arg0: 11 12 13 14 0 0
; ASM-LABEL: {{^}}bytes:
; ASM: MEM_RAT MSKOR T{{[0-9]+}}.XW, T{{[0-9]+}}.X
; ASM: VTX_READ_16 T{{.*}}, #1
define amdgpu_kernel void @bytes(ptr addrspace(1) %out, i8 %bias, ptr addrspace(4) %in) {
  %id = call i32 @global_id()
  %from = getelementptr i16, ptr addrspace(4) %in, i32 %id
  %wide = load i16, ptr addrspace(4) %from
  %narrow = trunc i16 %wide to i8
  %sum = add i8 %narrow, %bias
  %to = getelementptr i8, ptr addrspace(1) %out, i32 %id
  store i8 %sum, ptr addrspace(1) %to
  ret void
}

@primes = addrspace(4) constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]

; CHECK: arg0: 10 18 35 56
; ASM-LABEL: {{^}}table:
; ASM: VTX_READ_32 T{{.*}}, #2
; ASM: MOVA_INT * AR.x (MASKED)
; ASM: T(0 + AR.x).X+
; ASM: {{^}}primes:
define amdgpu_kernel void @table(ptr addrspace(1) %out, <4 x i32> %factors) {
  %frame = alloca <4 x i32>, addrspace(5)
  store volatile <4 x i32> %factors, ptr addrspace(5) %frame
  %id = call i32 @global_id()
  %slot = getelementptr i32, ptr addrspace(5) %frame, i32 %id
  %factor = load volatile i32, ptr addrspace(5) %slot
  %entry = getelementptr i32, ptr addrspace(4) @primes, i32 %id
  %prime = load i32, ptr addrspace(4) %entry
  %product = mul i32 %prime, %factor
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %product, ptr addrspace(1) %to
  ret void
}

; UNALIGNED: arg0: 0 1 2 3 4 5 6 1 2 3 4
define amdgpu_kernel void @unaligned(ptr addrspace(1) %data) {
  %from = getelementptr i8, ptr addrspace(1) %data, i32 1
  %word = load i32, ptr addrspace(1) %from, align 1
  %to = getelementptr i8, ptr addrspace(1) %data, i32 7
  store i32 %word, ptr addrspace(1) %to, align 1
  ret void
}
