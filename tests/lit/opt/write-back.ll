; What no pass changes comes back exactly as it was, also through bitcode.
; RUN: opt -S %s -o - | tail -n +2 > %t.expected
; RUN: lathe opt -passes=instcombine -S %s | tail -n +2 | diff %t.expected -
; RUN: lathe opt -passes=instcombine %s | opt -S | tail -n +2 | diff %t.expected -
source_filename = "kept.c"
target datalayout = "E-m:e-i64:64-i128:128-n32:64"
target triple = "powerpc64-unknown-linux-gnu"

%record = type { i32, [4 x i16] }

@counter = thread_local global i32 0, section ".special"

declare i32 @personality(...)
declare void @may_throw(ptr)

define fp128 @unknown_things(ptr %p, i64 %i, fp128 %q, <vscale x 2 x i32> %v) #0 !dbg !3 {
entry:
  %field = getelementptr inbounds %record, ptr %p, i64 %i, i32 1, i64 2, !dbg !5
  %x = load i16, ptr %field, align 2, !range !7, !custom !8
    #dbg_value(i16 %x, !6, !DIExpression(), !5)
  %wide = sext i16 %x to i32
  %old = atomicrmw add ptr @counter, i32 %wide seq_cst, align 4
  %lane = extractelement <vscale x 2 x i32> %v, i64 0
  %same = icmp eq i32 %old, %lane, !dbg !5
  br i1 %same, label %rare, label %done, !prof !9

rare:
  %element = getelementptr inbounds [8 x i32], ptr %p, i64 0, i64 %i
  call void asm sideeffect "sync", "r"(ptr %element)
  %doubled = fadd fp128 %q, %q
  br label %done

done:
  %r = phi fp128 [ %doubled, %rare ], [ %q, %entry ]
  ret fp128 %r
}

; Big-endian lanes lie the other way round.
define i32 @lanes_to_word() {
  %r = bitcast <2 x i16> <i16 1, i16 2> to i32
  ret i32 %r
}

define { i32, i1 } @whole_result(i32 %a, i32 %b) {
  %r = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  ret { i32, i1 } %r
}

define i32 @not_modelled(ptr %p) personality ptr @personality {
  %could_fold = add i32 1, 2
  invoke void @may_throw(ptr %p) to label %done unwind label %caught

done:
  ret i32 %could_fold

caught:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

attributes #0 = { nounwind "some-key"="some-value" }

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "kept.c", directory: "/")
!3 = distinct !DISubprogram(name: "unknown_things", scope: !2, file: !2, type: !4, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 3, scope: !3)
!6 = !DILocalVariable(name: "x", scope: !3)
!7 = !{i16 -5, i16 5}
!8 = !{!"kept"}
!9 = !{!"branch_weights", i32 1, i32 99}
