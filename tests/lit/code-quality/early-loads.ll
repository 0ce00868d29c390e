; The second load does not wait for the first one's result, and far offsets share their base.
; RUN: lathe compile %s -mcpu=gfx1100 | FileCheck %s
; RUN: lathe run %s -mcpu=gfx1100 --kernel k --grid 32 --group 32 --buffer f32:32 \
; RUN:   --buffer f32:8192 --random 1 --check

; CHECK-LABEL: k:
; CHECK:      s_clause 2
; CHECK-NEXT: global_load_b32 {{v[0-9]+}}, [[INDEX:v[0-9]+]], [[BASE:s\[.*\]]] offset:
; CHECK-NEXT: global_load_b32 {{v[0-9]+}}, [[INDEX]], [[BASE]] offset:
; CHECK-NEXT: global_load_b32 {{v[0-9]+}}, [[INDEX]], [[BASE]] offset:
; CHECK-NOT:  v_add_co
; CHECK:      s_endpgm
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr inbounds float, ptr addrspace(1) %in, i32 %id
  %pa = getelementptr inbounds i8, ptr addrspace(1) %row, i64 17000
  %a = load float, ptr addrspace(1) %pa
  %square = fmul float %a, %a
  %pb = getelementptr inbounds i8, ptr addrspace(1) %row, i64 18000
  %b = load float, ptr addrspace(1) %pb
  %product = fmul float %square, %b
  %pc = getelementptr inbounds i8, ptr addrspace(1) %row, i64 19000
  %c = load float, ptr addrspace(1) %pc
  %result = fsub float %product, %c
  %place = getelementptr inbounds float, ptr addrspace(1) %out, i32 %id
  store float %result, ptr addrspace(1) %place
  ret void
}
