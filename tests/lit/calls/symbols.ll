; Functions keep their linkage and their names, in the object and through llvm-mc.
; DEFINE: %{same} = sh %S/../targets/Inputs/round-trip.sh %s %t amdgcn-amd-amdhsa
; RUN: %{same} gfx900 && %{same} gfx942 && %{same} gfx1201 && %{same} gfx1100
; RUN: llvm-readelf -s %t.own.o | FileCheck %s
; RUN: llvm-readelf -s %t.mc.o | FileCheck %s

; CHECK-DAG: FUNC GLOBAL {{.*}} größe "x"
define i32 @"größe \22x\22"(i32 %x) noinline {
  %y = mul i32 %x, %x
  ret i32 %y
}

; CHECK-DAG: FUNC WEAK {{.*}} replaceable
define weak i32 @replaceable(i32 %x) noinline {
  ret i32 %x
}

; CHECK-DAG: FUNC GLOBAL HIDDEN {{.*}} plain
define hidden i32 @plain(i32 %x) {
  %y = call i32 @"größe \22x\22"(i32 %x)
  %z = call i32 @elsewhere(i32 %y)
  %r = call i32 @replaceable(i32 %z)
  ret i32 %r
}

; CHECK-DAG: GLOBAL {{.*}} UND elsewhere
declare i32 @elsewhere(i32)

; CHECK-DAG: OBJECT GLOBAL {{.*}} table
@table = addrspace(4) constant [2 x ptr] [ptr @plain, ptr @elsewhere]
