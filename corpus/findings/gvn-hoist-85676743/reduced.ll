target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i128 @llvm.fptoui.sat.i128.f32(float) #0

define i128 @f(float %a0) {
entry:
  br i1 false, label %bb1, label %bb2

bb1:                                              ; preds = %entry
  %v0 = call range(i128 65536, 316912650057057350374175801344) i128 @llvm.fptoui.sat.i128.f32(float %a0)
  br label %bb3

bb2:                                              ; preds = %entry
  %v1 = call i128 @llvm.fptoui.sat.i128.f32(float %a0)
  br label %bb3

bb3:                                              ; preds = %bb2, %bb1
  %v2 = phi i128 [ %v0, %bb1 ], [ %v1, %bb2 ]
  %v3 = freeze i128 %v2
  ret i128 %v3
}

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!dissent.case = !{!0, !1, !2, !3}
!dissent.inputs = !{!4}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"atoms"}
!2 = !{!"passes", !"gvn-hoist"}
!3 = !{!"seed", !"38050869960525"}
!4 = !{!"f", !5, !6}
!5 = !{float -0.000000e+00}
!6 = !{}
