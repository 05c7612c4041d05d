target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define double @f(i32 %a0) {
entry:
  %v0 = and i32 %a0, 255
  br label %bb1

bb1:                                              ; preds = %bb2, %entry
  %v1 = phi i32 [ 0, %entry ], [ %v3, %bb2 ]
  br label %bb2

bb2:                                              ; preds = %bb1
  %v2 = phi double [ 0.000000e+00, %bb1 ]
  %v3 = add nsw i32 %v1, 1
  %v4 = icmp ne i32 %v3, %v0
  br i1 %v4, label %bb1, label %bb3

bb3:                                              ; preds = %bb2
  ret double %v2
}

!dissent.case = !{!0, !1, !2, !3, !4}
!dissent.inputs = !{!5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"scop"}
!2 = !{!"opt-flags", !"-polly-process-unprofitable"}
!3 = !{!"passes", !"polly-custom<prepare;simplify;optree;delicm;codegen>"}
!4 = !{!"seed", !"14017946779075"}
!5 = !{!"f", !6, !7}
!6 = !{i32 -255}
!7 = !{}
