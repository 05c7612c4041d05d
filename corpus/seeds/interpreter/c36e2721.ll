target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i8 @f0(i8 %0) {
entry:
  %1 = shl nsw i8 %0, 9
  %2 = insertvalue { i8, i8 } poison, i8 %1, 0
  %3 = insertvalue { i8, i8 } %2, i8 %1, 1
  %4 = freeze { i8, i8 } %3
  %5 = extractvalue { i8, i8 } %4, 0
  %6 = icmp slt i8 127, %0
  %7 = select i1 %6, i8 %5, i8 %0
  ret i8 %7
}

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"peephole"}
!2 = !{!"llc-flags", !"-O0"}
!3 = !{!"mcpu", !"x86-64-v3"}
!4 = !{!"passes", !"verify"}
!5 = !{!"seed", !"0"}
