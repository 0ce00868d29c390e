; The version comes from the flag, else from the IR, and is otherwise 6.
; DEFINE: %{header} = lathe compile -mcpu=gfx1100 -filetype=hsaco | llvm-readelf -h - | FileCheck %s
; RUN: cat %s | %{header} --check-prefix=FIVE
; RUN: sed 's/i32 500/i32 600/' %s | %{header} --check-prefix=SIX
; RUN: grep -v '^!' %s | %{header} --check-prefix=SIX
; RUN: lathe compile %s -mcpu=gfx1100 --amdhsa-code-object-version=6 -o %t.6.hsaco
; RUN: llvm-readelf -h %t.6.hsaco | FileCheck %s --check-prefix=SIX
; FIVE: ABI Version: 3
; SIX:  ABI Version: 4

; RUN: lathe compile %s -mcpu=gfx1100 -o %t.5.hsaco
; RUN: lathe run %t.5.hsaco --grid 12 --group 4 --buffer u32:1 | FileCheck %s
; RUN: lathe run %t.6.hsaco --grid 12 --group 4 --buffer u32:1 | FileCheck %s
; CHECK: arg0: 3

; Before version 5, the hidden arguments lay elsewhere. LLVM 15 to 17 have another name for the
; flag, and LLVM 14 has none.
; DEFINE: %{refused} = not lathe compile -mcpu=gfx1100 2>&1 | FileCheck %s --check-prefix=FOUR
; RUN: sed 's/i32 500/i32 400/' %s | %{refused}
; RUN: sed 's/i32 500/i32 400/; s/"amdhsa_/"amdgpu_/' %s | %{refused}
; RUN: sed 's/^!llvm.module.flags/!llvm.ident/; s/^!0 = .*/!0 = !{!"clang version 14.0.6"}/' %s | %{refused}
; RUN: sed '$a @__oclc_ABI_version = addrspace(4) constant i32 400' %s > %t.abi.ll
; RUN: not lathe compile -mcpu=gfx1100 %t.abi.ll --link /dev/null 2>&1 | FileCheck %s --check-prefix=FOUR
; FOUR: lathe: error: {{.*}}: in function 'count_groups': it reads the implicit arguments of code object version 4

; Older code that does not read them is compiled as version 5.
; RUN: sed 's/i32 500/i32 400/; s/implicitarg.ptr/dispatch.ptr/' %s | %{header} --check-prefix=FIVE

define amdgpu_kernel void @count_groups(ptr addrspace(1) %out) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %hidden
  store i32 %groups, ptr addrspace(1) %out
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
