; Flat pointers reach scratch, LDS and global memory, where the GPU has flat instructions.
; DEFINE: %{run} = lathe run %s --check --quiet --grid 130 --group 130 --buffer u64:260
; RUN: %{run} -mcpu=gfx803
; RUN: %{run} -mcpu=gfx900
; RUN: %{run} -mcpu=gfx1030
; RUN: not %{run} -mcpu=tahiti 2>&1 | FileCheck %s
; CHECK: in function 'flat'{{.*}}on gfx600, no flat pointer can reach LDS or scratch

; RUN: sh %S/Inputs/round-trip.sh %s %t amdgcn-amd-amdhsa gfx802
; RUN: sh %S/Inputs/round-trip.sh %s %t amdgcn-amd-amdhsa gfx803
; RUN: sh %S/Inputs/round-trip.sh %s %t amdgcn-amd-amdhsa gfx900
; RUN: sh %S/Inputs/round-trip.sh %s %t amdgcn-amd-amdhsa gfx1030

@shared = internal addrspace(3) global [130 x <2 x i64>] poison

define amdgpu_kernel void @flat(ptr addrspace(1) %out) {
  %frame = alloca <2 x i64>, addrspace(5)
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %in.lds = getelementptr <2 x i64>, ptr addrspace(3) @shared, i32 %item
  %in.global = getelementptr <2 x i64>, ptr addrspace(1) %out, i32 %item
  %private = addrspacecast ptr addrspace(5) %frame to ptr
  %local = addrspacecast ptr addrspace(3) %in.lds to ptr
  %global = addrspacecast ptr addrspace(1) %in.global to ptr
  %kind = urem i32 %item, 3
  %is.private = icmp eq i32 %kind, 0
  %is.local = icmp eq i32 %kind, 1
  %other = select i1 %is.local, ptr %local, ptr %global
  %pointer = select i1 %is.private, ptr %private, ptr %other
  %wide = zext i32 %item to i64
  %pair = insertelement <2 x i64> <i64 poison, i64 -5>, i64 %wide, i32 0
  store volatile <2 x i64> %pair, ptr %pointer
  %back = load volatile <2 x i64>, ptr %pointer
  %twice = add <2 x i64> %back, %back
  store <2 x i64> %twice, ptr addrspace(1) %in.global
  ret void
}
