target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #0

define void @f(i32 %a0, i32 %a1) {
entry:
  br label %bb1

bb1:                                              ; preds = %bb4, %entry
  %v0 = phi i8 [ %v5, %bb4 ], [ 0, %entry ]
  %v1 = phi i32 [ 0, %entry ], [ %v6, %bb4 ]
  %v2 = icmp uge i32 %v1, %a1
  br i1 %v2, label %bb5, label %bb2

bb2:                                              ; preds = %bb1
  %v3 = icmp ule i32 %a0, 0
  call void @llvm.assume(i1 %v3)
  %v4 = icmp slt i32 %a0, 1
  br i1 %v4, label %bb4, label %bb3

bb3:                                              ; preds = %bb2
  br label %bb4

bb4:                                              ; preds = %bb3, %bb2
  %v5 = phi i8 [ %v0, %bb2 ], [ 0, %bb3 ]
  %v6 = add i32 %v1, 1
  br label %bb1

bb5:                                              ; preds = %bb1
  ret void
}

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }

!dissent.case = !{!0, !1, !2, !3, !4}
!dissent.inputs = !{!5, !8, !10, !12, !8, !8, !14, !16, !18, !20, !22, !24, !26, !28, !30, !32}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"scop"}
!2 = !{!"opt-flags", !"-polly-process-unprofitable"}
!3 = !{!"passes", !"polly-custom<prepare;codegen>"}
!4 = !{!"seed", !"30352729354543"}
!5 = !{!"f", !6, !7}
!6 = !{i32 6, i32 0}
!7 = !{}
!8 = !{!"f", !9, !7}
!9 = !{i32 3, i32 0}
!10 = !{!"f", !11, !7}
!11 = !{i32 13, i32 0}
!12 = !{!"f", !13, !7}
!13 = !{i32 1073741823, i32 0}
!14 = !{!"f", !15, !7}
!15 = !{i32 140, i32 0}
!16 = !{!"f", !17, !7}
!17 = !{i32 2, i32 0}
!18 = !{!"f", !19, !7}
!19 = !{i32 -1, i32 0}
!20 = !{!"f", !21, !7}
!21 = !{i32 4, i32 0}
!22 = !{!"f", !23, !7}
!23 = !{i32 0, i32 0}
!24 = !{!"f", !25, !7}
!25 = !{i32 62, i32 0}
!26 = !{!"f", !27, !7}
!27 = !{i32 1, i32 0}
!28 = !{!"f", !29, !7}
!29 = !{i32 -127, i32 0}
!30 = !{!"f", !31, !7}
!31 = !{i32 -2, i32 0}
!32 = !{!"f", !33, !7}
!33 = !{i32 2147483646, i32 0}
