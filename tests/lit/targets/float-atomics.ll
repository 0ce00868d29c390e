; A float atomic is one instruction where that is known to work on the memory at hand, and else a
; loop. The sums are exact, so their order does not matter.
; RUN: %{each-gpu} lathe run %s --check --quiet --kernel all --grid 96 --group 96 --buffer u32:16

; DEFINE: %{code} = lathe compile %s -verify-machineinstrs
; RUN: %{code} -mcpu=gfx900 | FileCheck %s --check-prefixes=ALL,NONE,LOOP
; RUN: %{code} -mcpu=gfx90a | FileCheck %s --check-prefixes=ALL,GFX90A,LOOP
; RUN: %{code} -mcpu=gfx942 | FileCheck %s --check-prefixes=ALL,GFX942,OWN
; RUN: %{code} -mcpu=gfx1100 | FileCheck %s --check-prefixes=ALL,GFX11,LOOP
; RUN: %{code} -mcpu=gfx1201 | FileCheck %s --check-prefixes=ALL,GFX12,OWN

; ALL-LABEL: {{^}}system:
; ALL: global_atomic_cmpswap
define amdgpu_kernel void @system(ptr addrspace(1) %sum) {
  atomicrmw fadd ptr addrspace(1) %sum, float 1.0 monotonic
  ret void
}

; ALL-LABEL: {{^}}agent:
; LOOP: global_atomic_cmpswap
; OWN: global_atomic_add_f32
define amdgpu_kernel void @agent(ptr addrspace(1) %sum) {
  atomicrmw fadd ptr addrspace(1) %sum, float 1.0 syncscope("agent") monotonic
  ret void
}

; gfx90a would flush subnormals.
; ALL-LABEL: {{^}}coarse:
; NONE: global_atomic_cmpswap
; GFX90A: global_atomic_cmpswap
; OWN: global_atomic_add_f32
; GFX11: global_atomic_add_f32
define amdgpu_kernel void @coarse(ptr addrspace(1) %sum) {
  atomicrmw fadd ptr addrspace(1) %sum, float 1.0 monotonic, !amdgpu.no.fine.grained.memory !0
  ret void
}

@shared = internal addrspace(3) global [4 x double] poison

; ALL-LABEL: {{^}}all:
; NONE-NOT: global_atomic_{{.*}}f{{16|32|64}}
; GFX90A-DAG: global_atomic_add_f32
; GFX90A-DAG: global_atomic_add_f64
; GFX90A-DAG: global_atomic_max_f64
; GFX90A-DAG: global_atomic_pk_add_f16
; GFX942-DAG: global_atomic_pk_add_bf16
; GFX942-DAG: ds_add_f64
; GFX11-DAG: global_atomic_min_f32
; GFX11-DAG: ds_max_f32
; GFX12-DAG: global_atomic_pk_add_bf16
; GFX12-DAG: ds_pk_add_f16
; ALL: s_endpgm
define amdgpu_kernel void @all(ptr addrspace(1) %out) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %number = sitofp i32 %item to float
  %negated = fneg float %number
  %wide = fpext float %number to double
  atomicrmw fadd ptr addrspace(1) %out, float %number monotonic, !amdgpu.no.fine.grained.memory !0, !amdgpu.ignore.denormal.mode !0
  %least = getelementptr i32, ptr addrspace(1) %out, i32 1
  atomicrmw fmin ptr addrspace(1) %least, float %negated monotonic, !amdgpu.no.fine.grained.memory !0
  %total = getelementptr i32, ptr addrspace(1) %out, i32 2
  atomicrmw fadd ptr addrspace(1) %total, double %wide monotonic, !amdgpu.no.fine.grained.memory !0
  %greatest = getelementptr i32, ptr addrspace(1) %out, i32 4
  atomicrmw fmax ptr addrspace(1) %greatest, double %wide monotonic, !amdgpu.no.fine.grained.memory !0
  %halves = getelementptr i32, ptr addrspace(1) %out, i32 6
  atomicrmw fadd ptr addrspace(1) %halves, <2 x half> <half 1.0, half -2.0> monotonic, !amdgpu.no.fine.grained.memory !0
  %bfloats = getelementptr i32, ptr addrspace(1) %out, i32 7
  atomicrmw fadd ptr addrspace(1) %bfloats, <2 x bfloat> <bfloat 1.0, bfloat -2.0> monotonic, !amdgpu.no.fine.grained.memory !0

  store <4 x i32> zeroinitializer, ptr addrspace(3) @shared, align 8
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  atomicrmw fadd ptr addrspace(3) @shared, double %wide monotonic
  %shared.greatest = getelementptr i32, ptr addrspace(3) @shared, i32 2
  atomicrmw fmax ptr addrspace(3) %shared.greatest, float %number monotonic
  %shared.halves = getelementptr i32, ptr addrspace(3) @shared, i32 3
  atomicrmw fadd ptr addrspace(3) %shared.halves, <2 x half> <half 1.0, half -2.0> monotonic
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %results = load <4 x i32>, ptr addrspace(3) @shared, align 8
  %rest = getelementptr i32, ptr addrspace(1) %out, i32 8
  store <4 x i32> %results, ptr addrspace(1) %rest
  ret void
}

!0 = !{}
