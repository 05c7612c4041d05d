target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f0(ptr noalias noundef align 2 dereferenceable(128) %0, ptr noalias noundef align 2 dereferenceable(128) %1, i64 noundef %2) {
entry:
  %3 = urem i64 %2, 5
  %4 = add i64 %3, 1
  br label %loop

loop:                                             ; preds = %after2, %entry
  %i = phi i64 [ 0, %entry ], [ %19, %after2 ]
  br label %loop1

loop1:                                            ; preds = %loop1, %loop
  %i3 = phi i64 [ 0, %loop ], [ %17, %loop1 ]
  %5 = getelementptr inbounds [8 x i16], ptr %0, i64 %i, i64 %i3
  %6 = load i16, ptr %5, align 2
  %7 = trunc nuw i64 %i to i16
  %8 = xor i16 %6, %7
  %9 = sub nsw i64 5, %i3
  %10 = getelementptr inbounds [8 x i16], ptr %1, i64 %9, i64 %i
  store i16 %8, ptr %10, align 2
  %11 = trunc nsw i64 %i3 to i16
  %12 = sub i16 -4, %11
  %13 = getelementptr inbounds [8 x i16], ptr %1, i64 %i3, i64 %i
  store i16 %12, ptr %13, align 2
  %14 = add nsw i64 %i, 2
  %15 = getelementptr inbounds [8 x i16], ptr %1, i64 %i3, i64 %14
  %16 = load i16, ptr %15, align 2
  %17 = add nuw nsw i64 %i3, 1
  %18 = icmp uge i64 %17, %4
  br i1 %18, label %after2, label %loop1

after2:                                           ; preds = %loop1
  %19 = add nuw i64 %i, 1
  %20 = icmp sge i64 %19, 4
  br i1 %20, label %after, label %loop

after:                                            ; preds = %after2
  ret void
}

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"kernels"}
!2 = !{!"llc-flags", !"-O1"}
!3 = !{!"mcpu", !"x86-64-v4"}
!4 = !{!"passes", !"loop-idiom"}
!5 = !{!"seed", !"0"}
