; The combiner erases an assumption that has become true, and later blocks must not ask it.
; RUN: lathe opt -passes=instcombine -S %s | FileCheck %s
; CHECK-NOT: call void @llvm.assume
; CHECK: icmp ugt i32 %x, 4

define i1 @f(i32 %x) {
  %low = and i32 %x, 3
  %fits = icmp ult i32 %low, 4
  call void @llvm.assume(i1 %fits)
  %odd = icmp ne i32 %x, 9
  br i1 %odd, label %later, label %done
later:
  %large = icmp ugt i32 %x, 4
  ret i1 %large
done:
  ret i1 false
}
