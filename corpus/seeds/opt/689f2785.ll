target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define double @f0(double %0) {
entry:
  %1 = bitcast double %0 to i64
  %2 = icmp sge i64 %1, 0
  %3 = fneg double 0xFFF0000000000000
  %4 = select i1 %2, double %3, double 0xFFF0000000000000
  ret double %4
}

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"float"}
!2 = !{!"llc-flags", !"-O0"}
!3 = !{!"mcpu", !"x86-64-v3"}
!4 = !{!"passes", !"verify"}
!5 = !{!"seed", !"0"}
