; The intrinsics through which lanes see each other, on each GPU that has them. Lane n holds n * n.
; DEFINE: %{run} = lathe run -verify-machineinstrs --grid 64 --group 64 --buffer u32:64
; DEFINE: %{wave64} = -mattr=+wavefrontsize64
; DEFINE: %{only} = llvm-extract %s -S -func

; RUN: %{only} votes -o %t.ll && %{each-gpu} %{run} %t.ll --check

; RUN: %{only} shuffle -o %t.ll
; RUN: env GPUS="tonga gfx90a gfx942 gfx1030 gfx1100 gfx1201" %{each-gpu} \
; RUN:   %{run} %t.ll --check %{wave64}

; RUN: %{only} rows -o %t.ll
; RUN: env GPUS="tonga gfx90a gfx942 gfx1030 gfx1100 gfx1201" %{each-gpu} \
; RUN:   %{run} %t.ll --check %{wave64} | FileCheck %s --check-prefix=ROWS
; RUN: not %{run} %t.ll -mcpu=tahiti 2>&1 | FileCheck %s --check-prefix=REFUSED

; RUN: %{only} far -o %t.ll
; RUN: env GPUS="gfx1100 gfx1201" %{each-gpu} \
; RUN:   %{run} %t.ll --check %{wave64} | FileCheck %s --check-prefix=FAR
; RUN: not %{run} %t.ll -mcpu=gfx942 2>&1 | FileCheck %s --check-prefix=REFUSED
; REFUSED: has no instruction for 'amdgcn.{{update.dpp|permlane}}

define amdgpu_kernel void @votes(ptr addrspace(1) %out) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %own = mul i32 %item, %item
  %bit = and i32 %own, 8
  %votes = icmp ne i32 %bit, 0
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %votes)
  %low = trunc i64 %mask to i32
  %upper = lshr i64 %mask, 32
  %high = trunc i64 %upper to i32
  %below.low = call i32 @llvm.amdgcn.mbcnt.lo(i32 %low, i32 %own)
  %below = call i32 @llvm.amdgcn.mbcnt.hi(i32 %high, i32 %below.low)
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %own)
  %lane = call i32 @llvm.amdgcn.readlane(i32 %below, i32 21)
  %mirrored = call i32 @llvm.amdgcn.ds.swizzle(i32 %below, i32 u0x7c1f)
  %uniform = add i32 %first, %lane
  %result = add i32 %uniform, %mirrored
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %result, ptr addrspace(1) %place
  ret void
}

; On gfx10 and gfx11 each half of the wave keeps to itself.
define amdgpu_kernel void @shuffle(ptr addrspace(1) %out) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %own = mul i32 %item, %item
  %address = mul i32 %item, 28
  %fetched = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %own)
  %target = mul i32 %item, 20
  %result = call i32 @llvm.amdgcn.ds.permute(i32 %target, i32 %fetched)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %result, ptr addrspace(1) %place
  ret void
}

; Each lane reads its left neighbour in a row of 16, and then lane 2 is overwritten.
; ROWS-COUNT-6: arg0: 7 0 99 4 9 16 25 36 49 64 81 100 121 144 169 196 7 256 289
define amdgpu_kernel void @rows(ptr addrspace(1) %out) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %own = mul i32 %item, %item
  %left = call i32 @llvm.amdgcn.update.dpp(i32 7, i32 %own, i32 u0x111, i32 15, i32 15, i1 false)
  %result = call i32 @llvm.amdgcn.writelane(i32 99, i32 2, i32 %left)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %result, ptr addrspace(1) %place
  ret void
}

; Lane 0 reads lane 32, which read lane 1 of the next row, and so on.
; FAR-COUNT-2: arg0: 2401 2304 2601 2500
define amdgpu_kernel void @far(ptr addrspace(1) %out) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %own = mul i32 %item, %item
  %other = call i32 @llvm.amdgcn.permlanex16(i32 %own, i32 %own, i32 u0x67452301, i32 0, i1 0, i1 0)
  %result = call i32 @llvm.amdgcn.permlane64(i32 %other)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %result, ptr addrspace(1) %place
  ret void
}
