; A frame of more than 104 words spreads over the channels. Bytes in it are merged into their words.
; RUN: lathe run %s -mcpu=cypress -verify-machineinstrs --kernel k --grid 5 --group 5 \
; RUN:   --buffer u8:5 --check | FileCheck %s
; CHECK: arg0: 0 201 146 91 36
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %frame = alloca [1000 x i8], align 4, addrspace(5)
  %id = call i32 @llvm.r600.read.tidig.x()
  br label %fill
fill:
  %i = phi i32 [ 0, %entry ], [ %next, %fill ]
  %slot = getelementptr i8, ptr addrspace(5) %frame, i32 %i
  %byte = trunc i32 %i to i8
  store i8 %byte, ptr addrspace(5) %slot
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %fill, label %done
done:
  %index = mul i32 %id, 201
  %from = getelementptr i8, ptr addrspace(5) %frame, i32 %index
  %value = load i8, ptr addrspace(5) %from
  %to = getelementptr i8, ptr addrspace(1) %out, i32 %id
  store i8 %value, ptr addrspace(1) %to
  ret void
}
