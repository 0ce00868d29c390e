; What the input says of a value goes with it to its replacement.
; RUN: lathe opt -passes=instcombine -S %s | FileCheck %s
; RUN: lathe opt -passes=dce -S %s | FileCheck %s --check-prefix=DCE

@global = external global i8

declare range(i32 1, 10) i32 @small()

; CHECK-LABEL: @debug_records(
; CHECK-DAG: #dbg_value(i32 %x,
; CHECK-DAG: %times = shl i32 %x, 3, !dbg
; CHECK: #dbg_value(i32 %times,
define i32 @debug_records(i32 %x) !dbg !3 {
  %same = add i32 %x, 0, !dbg !5
    #dbg_value(i32 %same, !6, !DIExpression(), !5)
  %times = mul i32 %same, 8, !dbg !5
    #dbg_value(i32 %times, !6, !DIExpression(), !5)
  ret i32 %times
}

; CHECK-LABEL: @weights(
; CHECK: select i1 %c, i32 1, i32 %y, !prof [[SAME:![0-9]+]]
; CHECK: select i1 %d, i32 %x, i32 %first, !prof [[EXCHANGED:![0-9]+]]
define i32 @weights(i1 %c, i1 %d, i32 %x, i32 %y) {
  %one = zext i1 %c to i32
  %first = select i1 %c, i32 %one, i32 %y, !prof !7
  %not = xor i1 %d, true
  %second = select i1 %not, i32 %first, i32 %x, !prof !7
  ret i32 %second
}

; CHECK-LABEL: @constant_expression(
; CHECK-NEXT: @llvm.fshr.i33(i33 %x, i33 %y, i33 ptrtoint (ptr @global to i33))
; DCE: %amount = ptrtoint ptr @global to i33
define i33 @constant_expression(i33 %x, i33 %y) {
  %amount = ptrtoint ptr @global to i33
  %r = call i33 @llvm.fshr(i33 %x, i33 %y, i33 %amount)
  ret i33 %r
}

; CHECK-LABEL: @declared_range(
; CHECK: ret i1 false
define i1 @declared_range() {
  %x = call i32 @small()
  %r = icmp eq i32 %x, 0
  ret i1 %r
}

; CHECK-DAG: [[SAME]] = !{!"branch_weights", i32 1, i32 99}
; CHECK-DAG: [[EXCHANGED]] = !{!"branch_weights", i32 99, i32 1}
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "records.c", directory: "/")
!3 = distinct !DISubprogram(name: "debug_records", scope: !2, file: !2, type: !4, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 3, scope: !3)
!6 = !DILocalVariable(name: "x", scope: !3)
!7 = !{!"branch_weights", i32 1, i32 99}
