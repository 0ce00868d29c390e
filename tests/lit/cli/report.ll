; RUN: lathe compile %s -mcpu=gfx1100 --report | FileCheck %s
; CHECK:      vgprs sgprs occupancy vgpr_spills sgpr_spills lds_bytes scratch_bytes instructions code_bytes kernel
; CHECK-NEXT: {{[0-9]+ +[0-9]+}} 16 0 0     0 0 1 4 empty
; CHECK-NEXT: {{[0-9]+ +[0-9]+}}  2 0 0 32768 0 {{[0-9]+ +[0-9]+}} two\0Alines
; CHECK-EMPTY:

; The report makes way for assembly on standard output.
; RUN: lathe compile %s -mcpu=gfx1100 --report=json -o - 2> %t.json | grep -c s_endpgm
; RUN: %{python} -m json.tool %t.json | FileCheck %s --check-prefix=JSON
; JSON:      "file": "{{.*}}report.ll",
; JSON-NEXT: "kernel": "empty",
; JSON:      "kernel": "two\nlines",
; JSON:      "occupancy": 2,
; JSON:      "lds_bytes": 32768,

@tile = addrspace(3) global [8192 x i32] poison

define amdgpu_kernel void @empty() {
  ret void
}

; Four groups of two waves fit in the LDS of four SIMDs.
define amdgpu_kernel void @"two\0Alines"(i32 %i) "amdgpu-flat-work-group-size"="1,64" {
  %p = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store volatile i32 1, ptr addrspace(3) %p
  ret void
}
