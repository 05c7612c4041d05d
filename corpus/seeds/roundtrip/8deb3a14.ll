target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define <4 x i32> @f0(<4 x i32> %0, <4 x i1> %1) {
entry:
  %2 = trunc nsw <4 x i32> %0 to <4 x i8>
  %3 = sext <4 x i8> %2 to <4 x i32>
  %4 = select <4 x i1> %1, <4 x i32> <i32 2048, i32 128, i32 7, i32 1024>, <4 x i32> %0
  %5 = srem <4 x i32> %3, %4
  %6 = icmp ugt <4 x i32> %5, splat (i32 -7)
  %7 = zext <4 x i1> %6 to <4 x i32>
  %8 = icmp slt <4 x i32> %5, splat (i32 -7)
  %9 = zext nneg <4 x i1> %8 to <4 x i32>
  %10 = sub nuw <4 x i32> %7, %9
  ret <4 x i32> %10
}

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"peephole"}
!2 = !{!"llc-flags", !"-O0"}
!3 = !{!"mcpu", !"x86-64-v4"}
!4 = !{!"passes", !"verify"}
!5 = !{!"seed", !"0"}
