; llc's code for WMMA agrees with the interpreter, which reads the operands in its own way.
; RUN: %{llc}
; RUN: lathe run %t.hsaco --grid 32 --group 32 --random 1 --buffer f16:512 --buffer f32:256 \
; RUN:   --buffer i8:512 --buffer i32:256 --check=%s --quiet | FileCheck %s
; CHECK: check: {{.*}} 512 changed

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(1) %halves, ptr addrspace(1) %floats,
                                ptr addrspace(1) %bytes, ptr addrspace(1) %words) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %lane, 15
  %column = or i32 %lane, 16

  %a.place = getelementptr <16 x half>, ptr addrspace(1) %halves, i32 %row
  %b.place = getelementptr <16 x half>, ptr addrspace(1) %halves, i32 %column
  %c.place = getelementptr <8 x float>, ptr addrspace(1) %floats, i32 %lane
  %a = load <16 x half>, ptr addrspace(1) %a.place
  %b = load <16 x half>, ptr addrspace(1) %b.place
  %c = load <8 x float>, ptr addrspace(1) %c.place
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %a, <16 x half> %b,
                                                           <8 x float> %c)
  store <8 x float> %d, ptr addrspace(1) %c.place

  %e.place = getelementptr <4 x i32>, ptr addrspace(1) %bytes, i32 %row
  %f.place = getelementptr <4 x i32>, ptr addrspace(1) %bytes, i32 %column
  %g.place = getelementptr <8 x i32>, ptr addrspace(1) %words, i32 %lane
  %e = load <4 x i32>, ptr addrspace(1) %e.place
  %f = load <4 x i32>, ptr addrspace(1) %f.place
  %g = load <8 x i32>, ptr addrspace(1) %g.place
  %h = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8(i1 true, <4 x i32> %e, i1 false,
                                                         <4 x i32> %f, <8 x i32> %g, i1 true)
  store <8 x i32> %h, ptr addrspace(1) %g.place
  ret void
}
