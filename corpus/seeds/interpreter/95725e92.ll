target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f0(float %0, ptr noalias noundef align 8 dereferenceable(128) %1, ptr noundef align 16 dereferenceable(32) %2) {
entry:
  %3 = fcmp ninf ogt float %0, -1.000000e+00
  %4 = select nsz i1 %3, float %0, float 4.000000e+00
  %5 = getelementptr float, ptr %1, i64 1
  store float %4, ptr %5, align 4
  ret void
}

!dissent.case = !{!0, !1, !2, !3, !4}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"memory"}
!2 = !{!"llc-flags", !"-O0"}
!3 = !{!"passes", !"verify"}
!4 = !{!"seed", !"0"}
