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
  %11 = icmp samesign slt i8 1, %0
  %12 = select i1 %11, i8 %10, i8 %0
  %13 = icmp ne i8 %0, 9
  br i1 %13, label %14, label %21

14:                                               ; preds = %5
  %15 = xor i8 %0, -7
  %16 = icmp ne i8 %15, 8
  br i1 %16, label %17, label %19

17:                                               ; preds = %14
  %18 = sub nsw i8 %15, 9
  br label %19

19:                                               ; preds = %17, %14
  %20 = phi i8 [ %15, %14 ], [ %18, %17 ]
  br label %21

21:                                               ; preds = %19, %5
  %22 = phi i8 [ %0, %5 ], [ %20, %19 ]
  %23 = select i1 %11, i8 %10, i8 %22
  %24 = sext i8 %1 to i32
  %25 = icmp sgt i32 %24, 3
  %26 = select i1 %25, i8 %23, i8 %12
  ret i8 %26
}

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"peephole"}
!2 = !{!"llc-flags", !"-O3"}
!3 = !{!"mcpu", !"x86-64-v2"}
!4 = !{!"passes", !"scalarizer"}
!5 = !{!"seed", !"0"}
