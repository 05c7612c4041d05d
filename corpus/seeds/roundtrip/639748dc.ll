target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.round.f32(float) #0

define { i1, i1 } @f1(float %0) {
entry:
  %1 = fcmp nnan uno float 1.000000e+00, %0
  %2 = call float @llvm.round.f32(float %0)
  %3 = select i1 %1, float %2, float %0
  %4 = fcmp nnan ule float %3, 1.000000e+00
  %5 = fcmp ninf une float %3, 0.000000e+00
  %6 = select i1 %4, i1 %5, i1 false
  %7 = freeze i1 %6
  %8 = insertvalue { i1, i1 } poison, i1 %7, 0
  %9 = insertvalue { i1, i1 } %8, i1 %6, 1
  ret { i1, i1 } %9
}

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"float"}
!2 = !{!"llc-flags", !"-O2 -fast-isel"}
!3 = !{!"mcpu", !"x86-64-v2"}
!4 = !{!"passes", !"verify"}
!5 = !{!"seed", !"0"}
