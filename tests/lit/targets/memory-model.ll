; The emulator has no caches, so these sequences are checked as text. llc-22 must give them too.
; DEFINE: %{llc} = llc %s -mtriple=amdgcn-amd-amdhsa -o -
; RUN: lathe compile %s -mcpu=gfx90a | FileCheck %s --check-prefixes=ALL,GFX90A
; RUN: %{llc} -mcpu=gfx90a | FileCheck %s --check-prefixes=ALL,GFX90A
; RUN: lathe compile %s -mcpu=gfx942 | FileCheck %s --check-prefixes=ALL,GFX942,WAITS
; RUN: %{llc} -mcpu=gfx942 | FileCheck %s --check-prefixes=ALL,GFX942
; RUN: lathe compile %s -mcpu=gfx1201 | FileCheck %s --check-prefixes=ALL,GFX12
; RUN: %{llc} -mcpu=gfx1201 | FileCheck %s --check-prefixes=ALL,GFX12

; ALL-LABEL: {{^}}system:
; GFX90A: buffer_wbl2
; GFX90A-NEXT: s_waitcnt
; GFX90A: global_atomic_swap {{.*}} glc
; GFX90A-NEXT: s_waitcnt vmcnt(0)
; GFX90A-NEXT: buffer_invl2
; GFX90A-NEXT: buffer_wbinvl1_vol
; GFX942: buffer_wbl2 sc0 sc1
; GFX942-NEXT: s_waitcnt
; GFX942: global_atomic_swap {{.*}} sc0 sc1
; GFX942-NEXT: s_waitcnt vmcnt(0)
; GFX942-NEXT: buffer_inv sc0 sc1
; GFX12: global_wb scope:SCOPE_SYS
; GFX12: s_wait_storecnt 0
; GFX12: global_atomic_swap_b32 {{.*}} th:TH_ATOMIC_RETURN scope:SCOPE_SYS
; GFX12-NEXT: s_wait_loadcnt 0
; GFX12-NEXT: global_inv scope:SCOPE_SYS
define amdgpu_kernel void @system(ptr addrspace(1) %flag) {
  %old = atomicrmw xchg ptr addrspace(1) %flag, i32 0 acq_rel
  store i32 %old, ptr addrspace(1) %flag
  ret void
}

; ALL-LABEL: {{^}}agent:
; GFX90A: global_load_dword {{.*}} glc
; GFX90A-NEXT: s_waitcnt vmcnt(0)
; GFX90A-NEXT: buffer_wbinvl1_vol
; GFX90A-NOT: buffer_wbl2
; GFX90A: global_store_dword {{.*]$}}
; GFX942: global_load_dword {{.*]}} sc1
; GFX942-NEXT: s_waitcnt vmcnt(0)
; GFX942-NEXT: buffer_inv sc1
; GFX942-NEXT: buffer_wbl2 sc1
; WAITS-NEXT: s_waitcnt vmcnt(0)
; GFX942-NEXT: global_store_dword {{.*]}} sc1
; GFX12: global_load_b32 {{.*}} scope:SCOPE_DEV
; GFX12-NEXT: s_wait_loadcnt 0
; GFX12-NEXT: global_inv scope:SCOPE_DEV
; GFX12-NOT: global_wb
; GFX12: global_store_b32 {{.*}} scope:SCOPE_DEV
define amdgpu_kernel void @agent(ptr addrspace(1) %flag) {
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("agent") acquire, align 4
  store atomic i32 %seen, ptr addrspace(1) %flag syncscope("agent") release, align 4
  ret void
}

; ALL-LABEL: {{^}}in_group:
; GFX90A-NOT: {{glc|buffer_}}
; GFX942: global_load_dword {{.*]}} sc0{{$}}
; GFX942-NOT: buffer_
; GFX12: global_load_b32 {{.*}} scope:SCOPE_SE
; GFX12: global_inv scope:SCOPE_SE
; ALL: s_endpgm
define amdgpu_kernel void @in_group(ptr addrspace(1) %flag) {
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("workgroup") acquire, align 4
  store i32 %seen, ptr addrspace(1) %flag
  ret void
}

; ALL-LABEL: {{^}}plain:
; GFX90A: global_load_dword {{.*}} glc
; GFX90A: global_store_dword {{.*}} glc slc
; GFX942: global_load_dword {{.*}} sc0 sc1
; GFX942: global_store_dword {{.*}} nt
; GFX12: global_load_b32 {{.*}} scope:SCOPE_SYS
; GFX12: global_store_b32 {{.*}} th:TH_STORE_NT
define amdgpu_kernel void @plain(ptr addrspace(1) %data) {
  %value = load volatile i32, ptr addrspace(1) %data
  %next = add i32 %value, 1
  store i32 %next, ptr addrspace(1) %data, !nontemporal !0
  ret void
}

!0 = !{i32 1}
