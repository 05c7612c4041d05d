target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i8 @f0(i8 %0) {
entry:
  %1 = shl i8 %0, 4
  %2 = icmp sgt i8 %1, 3
  br i1 %2, label %3, label %5

3:                                                ; preds = %entry
  %4 = sdiv exact i8 %1, 10
  br label %5

5:                                                ; preds = %3, %entry
  %6 = phi i8 [ %1, %entry ], [ %4, %3 ]
  %7 = insertvalue { i8, i8 } poison, i8 %6, 0
  %8 = insertvalue { i8, i8 } %7, i8 %6, 1
  %9 = freeze { i8, i8 } %8
  %10 = extractvalue { i8, i8 } %9, 0
  %11 = icmp samesign slt i8 127, %0
  %12 = select i1 %11, i8 %10, i8 %0
  %13 = select i1 %11, i8 %10, i8 %0
  %14 = sext i8 %1 to i32
  %15 = icmp sgt i32 %14, 3
  %16 = select i1 %15, i8 %13, i8 %12
  ret i8 %16
}

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"peephole"}
!2 = !{!"llc-flags", !"-O3"}
!3 = !{!"mcpu", !"x86-64-v2"}
!4 = !{!"passes", !"scalarizer"}
!5 = !{!"seed", !"0"}
