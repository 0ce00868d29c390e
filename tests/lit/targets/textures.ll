; Gathers, offsets, comparisons and atomics on images, formats of buffers, and cube maps.
; DEFINE: %{beside} = sh %S/Inputs/beside-llc.sh %s %t "tahiti gfx900" --grid 1 --group 1

; DEFINE: %{sampling} = --kernel sample --buffer f32:7 --image r32f:3x2=1,2,3,4,5,6 --sampler linear,compare
; RUN: %{beside} %{sampling} | FileCheck %s --check-prefix=SAMPLE
; RUN: lathe run %s -mcpu=gfx1100 --check --grid 1 --group 1 %{sampling} | FileCheck %s --check-prefix=SAMPLE
; SAMPLE: arg0: 4 5 2 1 4 0.5 3

; RUN: %{beside} --kernel atomics --buffer u32:2 --image r32i:2x1=5,-3 | FileCheck %s --check-prefix=ATOMICS
; ATOMICS: arg0: 5 12
; ATOMICS: arg1: 40 2

; RUN: %{beside} --kernel formats --buffer f32:8 --buffer u8=255,0,51,128,0,0,0,0 | FileCheck %s --check-prefix=FORMATS
; FORMATS: arg0: 255 0 51 128 -1 51 0 1
; FORMATS: arg1: 255 0 51 128 0 60 0 192

; DEFINE: %{single} = --kernel single --buffer f32:4 --buffer u32:4 --arg f32=0.5 --arg f32=-2 --arg f32=1
; RUN: %{beside} %{single} | FileCheck %s --check-prefix=SINGLE
; RUN: lathe run %s -mcpu=gfx1100 --check --grid 1 --group 1 %{single} | FileCheck %s --check-prefix=SINGLE
; SINGLE: arg0: 3 0.5 -1 -4
; SINGLE: arg1: 2147565568 4294934528 511 0

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @sample(ptr addrspace(1) %out, ptr addrspace(4) %image, ptr addrspace(4) %sampler) {
  %r = load <8 x i32>, ptr addrspace(4) %image
  %s = load <4 x i32>, ptr addrspace(4) %sampler
  %four = call <4 x float> @llvm.amdgcn.image.gather4.lz.2d(i32 1, float 1.0, float 1.0, <8 x i32> %r, <4 x i32> %s, i1 false, i32 0, i32 0)
  store <4 x float> %four, ptr addrspace(1) %out
  %moved = call float @llvm.amdgcn.image.sample.l.o.2d(i32 1, i32 1, float 1.0, float 1.0, float 0.0, <8 x i32> %r, <4 x i32> %s, i1 false, i32 0, i32 0)
  %shadow = call float @llvm.amdgcn.image.sample.c.lz.2d(i32 1, float 3.0, float 1.0, float 1.0, <8 x i32> %r, <4 x i32> %s, i1 false, i32 0, i32 0)
  %sloped = call float @llvm.amdgcn.image.sample.d.2d(i32 1, float 9.0, float 8.0, float 7.0, float 6.0, float 2.5, float 0.5, <8 x i32> %r, <4 x i32> %s, i1 false, i32 0, i32 0)
  %a = insertelement <3 x float> poison, float %moved, i32 0
  %b = insertelement <3 x float> %a, float %shadow, i32 1
  %c = insertelement <3 x float> %b, float %sloped, i32 2
  %rest = getelementptr float, ptr addrspace(1) %out, i32 4
  store <3 x float> %c, ptr addrspace(1) %rest
  ret void
}

define amdgpu_kernel void @atomics(ptr addrspace(1) %out, ptr addrspace(4) %image) {
  %r = load <8 x i32>, ptr addrspace(4) %image
  %first = call i32 @llvm.amdgcn.image.atomic.add.2d(i32 7, i32 0, i32 0, <8 x i32> %r, i32 0, i32 0)
  %second = call i32 @llvm.amdgcn.image.atomic.cmpswap.2d(i32 40, i32 12, i32 0, i32 0, <8 x i32> %r, i32 0, i32 0)
  %unused = call i32 @llvm.amdgcn.image.atomic.smax.2d(i32 2, i32 1, i32 0, <8 x i32> %r, i32 0, i32 0)
  %a = insertelement <2 x i32> poison, i32 %first, i32 0
  %b = insertelement <2 x i32> %a, i32 %second, i32 1
  store <2 x i32> %b, ptr addrspace(1) %out
  ret void
}

; The resource has four scaled bytes. The typed accesses have two signed ones, and two halves.
define amdgpu_kernel void @formats(ptr addrspace(1) %out, ptr addrspace(1) %bytes) {
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %bytes, i16 0, i64 8, i32 u0x52fac)
  %plain = call <4 x float> @llvm.amdgcn.raw.ptr.buffer.load.format(ptr addrspace(8) %r, i32 0, i32 0, i32 0)
  %low = call <4 x float> @llvm.amdgcn.raw.ptr.tbuffer.load(ptr addrspace(8) %r, i32 0, i32 0, i32 51, i32 0)
  %high = call float @llvm.amdgcn.raw.ptr.tbuffer.load(ptr addrspace(8) %r, i32 2, i32 0, i32 51, i32 0)
  %typed = insertelement <4 x float> %low, float %high, i32 1
  call void @llvm.amdgcn.raw.ptr.tbuffer.store(<2 x float> <float 1.0, float -2.0>, ptr addrspace(8) %r, i32 4, i32 0, i32 117, i32 0)
  store <4 x float> %plain, ptr addrspace(1) %out
  %rest = getelementptr float, ptr addrspace(1) %out, i32 4
  store <4 x float> %typed, ptr addrspace(1) %rest
  ret void
}

define amdgpu_kernel void @single(ptr addrspace(1) %floats, ptr addrspace(1) %words, float %x, float %y, float %z) {
  %face = call float @llvm.amdgcn.cubeid(float %x, float %y, float %z)
  %s = call float @llvm.amdgcn.cubesc(float %x, float %y, float %z)
  %t = call float @llvm.amdgcn.cubetc(float %x, float %y, float %z)
  %major = call float @llvm.amdgcn.cubema(float %x, float %y, float %z)
  %f0 = insertelement <4 x float> poison, float %face, i32 0
  %f1 = insertelement <4 x float> %f0, float %s, i32 1
  %f2 = insertelement <4 x float> %f1, float %t, i32 2
  %f3 = insertelement <4 x float> %f2, float %major, i32 3
  store <4 x float> %f3, ptr addrspace(1) %floats

  %signed = call <2 x i16> @llvm.amdgcn.cvt.pknorm.i16(float %x, float %y)
  %unsigned = call <2 x i16> @llvm.amdgcn.cvt.pknorm.u16(float %x, float %z)
  %both = shufflevector <2 x i16> %signed, <2 x i16> %unsigned, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  store <4 x i16> %both, ptr addrspace(1) %words
  %byte = call i32 @llvm.amdgcn.cvt.pk.u8.f32(float %z, i32 1, i32 65535)
  %third = getelementptr i32, ptr addrspace(1) %words, i32 2
  store i32 %byte, ptr addrspace(1) %third
  %zero = fsub float %z, 1.0
  %product = call float @llvm.amdgcn.fmul.legacy(float %zero, float 0x7FF0000000000000)
  %fourth = getelementptr i32, ptr addrspace(1) %words, i32 3
  store float %product, ptr addrspace(1) %fourth
  ret void
}
