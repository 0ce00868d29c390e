; RUN: rm -rf %t && mkdir %t && cd %t
; DEFINE: %{run} = lathe run %s -mcpu=gfx1100 --kernel scale --grid 4 --group 2

; RUN: %{run} --buffer f32=1,2.5,-inf,0x1p-2 --arg f32=2 | FileCheck %s
; RUN: %{run} --buffer f32=1,2.5,-inf,0x1p-2 --arg f32=2 --interpret | FileCheck %s
; CHECK: arg0: 2 5 -inf 0.5

; RUN: %{run} --buffer f32=1,2,3,4 --arg f32=2 --max-groups 1 --stats | FileCheck %s --check-prefix=STATS
; STATS: arg0: 2 4 3 4
; STATS: groups: 1
; STATS: s_endpgm: 1

; NumPy files keep their shape.
; RUN: %{python} -c "import numpy; numpy.save('in', numpy.float32([[1, 2], [3, 4]]))"
; RUN: %{run} --buffer in.npy --arg f32=3 --save out | count 0
; RUN: %{python} -c "import numpy; assert numpy.load('out/arg0.npy').tolist() == [[3, 6], [9, 12]]"

; --check accepts the IR's own code, and finds a difference from other IR.
; RUN: %{run} --buffer f32:4 --random 7 --arg f32=3 --check --quiet | FileCheck %s --check-prefix=SAME
; SAME: check: the code and the IR agree; 4 changed
; RUN: sed 's/= fmul/= fadd/' %s > other.ll
; RUN: not %{run} --buffer f32=2,3,4,5 --arg f32=2 --check=other.ll 2>&1 | FileCheck %s --check-prefix=DIFFERS
; DIFFERS: arg0[1] differs: the code gives 6, the IR 5

; RUN: lathe run %s -mcpu=gfx1100 --kernel fields --grid 1 --group 1 --buffer i32:3 \
; RUN:   --arg u8=7,i32=-9 --arg i32=1,2 | FileCheck %s --check-prefix=FIELDS
; FIELDS: arg0: 7 -9 2

; RUN: not lathe run %s -mcpu=gfx1100 --grid 1 --group 1 2>&1 | FileCheck %s --check-prefix=CHOOSE
; CHOOSE: choose a kernel with --kernel: scale, fields

define amdgpu_kernel void @scale(ptr addrspace(1) %values, float %factor) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr [2 x float], ptr addrspace(1) %values, i32 %group, i32 %item
  %value = load float, ptr addrspace(1) %p
  %scaled = fmul float %value, %factor
  store float %scaled, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @fields(ptr addrspace(1) %out, { i8, i32 } %struct, <2 x i32> %vector) {
  %byte = extractvalue { i8, i32 } %struct, 0
  %first = zext i8 %byte to i32
  %second = extractvalue { i8, i32 } %struct, 1
  %third = extractelement <2 x i32> %vector, i32 1
  %one = insertelement <3 x i32> poison, i32 %first, i32 0
  %two = insertelement <3 x i32> %one, i32 %second, i32 1
  %all = insertelement <3 x i32> %two, i32 %third, i32 2
  store <3 x i32> %all, ptr addrspace(1) %out, align 4
  ret void
}
