; The record of an assignment goes with its block, while the store that it names stays.
; RUN: lathe opt -O2 -S %s | FileCheck %s
; CHECK-NOT: loop:
; CHECK: store i32 2, ptr %place, {{.*}}!DIAssignID

define void @f(ptr %place) !dbg !3 {
entry:
  br label %loop
loop:
    #dbg_assign(i32 0, !5, !DIExpression(), !6, ptr %place, !DIExpression(), !7)
  br i1 false, label %loop, label %end
end:
  store i32 2, ptr %place, !DIAssignID !6
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "counter", scope: !3)
!6 = distinct !DIAssignID()
!7 = !DILocation(line: 1, scope: !3)
