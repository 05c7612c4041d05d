target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fabs.f32(float) #0

define { float, i1 } @f1(float %0, double %1) {
entry:
  %2 = fcmp ninf nsz ogt float %0, 1.000000e+00
  br i1 %2, label %then, label %else

then:                                             ; preds = %entry
  %3 = fptrunc ninf nsz double %1 to float
  %4 = call float @llvm.fabs.f32(float %3)
  br label %join

else:                                             ; preds = %entry
  br label %join

join:                                             ; preds = %else, %then
  %5 = phi nnan nsz float [ %4, %then ], [ 3.000000e+00, %else ]
  %6 = insertvalue { float, i1 } poison, float %5, 0
  %7 = insertvalue { float, i1 } %6, i1 %2, 1
  ret { float, i1 } %7
}

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"float"}
!2 = !{!"llc-flags", !"-O1"}
!3 = !{!"mcpu", !"x86-64-v4"}
!4 = !{!"passes", !"verify"}
!5 = !{!"seed", !"0"}
