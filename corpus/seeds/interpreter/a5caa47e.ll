target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.round.f32(float) #0

define float @f1(float %0) {
entry:
  %1 = call float @llvm.round.f32(float %0)
  %2 = fsub float %0, %1
  %3 = fsub reassoc nsz float 1.000000e+00, %0
  %4 = fmul reassoc nsz arcp float %3, %2
  %5 = fmul reassoc nsz arcp contract float %0, %1
  %6 = fadd reassoc nsz float %5, %4
  ret float %6
}

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!dissent.case = !{!0, !1, !2, !3, !4}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"float"}
!2 = !{!"llc-flags", !"-O0"}
!3 = !{!"passes", !"verify"}
!4 = !{!"seed", !"0"}
