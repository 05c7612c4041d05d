target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i8 @f0(i8 %0, i8 %1) {
entry:
  %2 = add i8 %0, 1
  %3 = mul i8 %2, %1
  %4 = add i8 %0, 2
  %5 = mul i8 %4, %1
  %6 = icmp ule i8 %4, -1
  %7 = select i1 %6, i8 %3, i8 %5
  ret i8 %7
}

!dissent.case = !{!0, !1, !2, !3, !4, !5, !6}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"kernels"}
!2 = !{!"llc-flags", !"-O0"}
!3 = !{!"mcpu", !"x86-64-v2"}
!4 = !{!"opt-flags", !"-verify-scev"}
!5 = !{!"passes", !"verify"}
!6 = !{!"seed", !"0"}
