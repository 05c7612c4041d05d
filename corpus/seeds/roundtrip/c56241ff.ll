target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f0(ptr noalias noundef align 1 dereferenceable(64) %0, ptr noalias noundef align 1 dereferenceable(64) %1, ptr noalias noundef align 1 dereferenceable(64) %2) {
entry:
  br label %loop

loop:                                             ; preds = %after2, %entry
  %i = phi i64 [ 0, %entry ], [ %22, %after2 ]
  br label %loop1

loop1:                                            ; preds = %loop1, %loop
  %i3 = phi i64 [ 0, %loop ], [ %20, %loop1 ]
  %3 = add nsw i64 %i, 2
  %4 = add nsw i64 %i3, 1
  %5 = getelementptr inbounds [8 x i8], ptr %2, i64 %3, i64 %4
  %6 = load i8, ptr %5, align 1
  %7 = add nsw i64 %i, 1
  %8 = getelementptr inbounds [8 x i8], ptr %0, i64 %7, i64 %i3
  %9 = load i8, ptr %8, align 1
  %10 = mul i8 %6, %9
  %11 = getelementptr inbounds [8 x i8], ptr %1, i64 %i3, i64 %i
  store i8 %10, ptr %11, align 1
  %12 = getelementptr inbounds [8 x i8], ptr %2, i64 %i, i64 5
  %13 = load i8, ptr %12, align 1
  %14 = trunc i64 %i3 to i8
  %15 = mul i8 %13, %14
  %16 = getelementptr inbounds [8 x i8], ptr %1, i64 7, i64 %i3
  store i8 %15, ptr %16, align 1
  %17 = add nsw i64 %i3, 1
  %18 = getelementptr inbounds [8 x i8], ptr %0, i64 %17, i64 %i
  %19 = load i8, ptr %18, align 1
  %20 = add nsw i64 %i3, 1
  %21 = icmp sge i64 %20, 5
  br i1 %21, label %after2, label %loop1

after2:                                           ; preds = %loop1
  %22 = add nuw i64 %i, 1
  %23 = icmp sge i64 %22, 4
  br i1 %23, label %after, label %loop

after:                                            ; preds = %after2
  ret void
}

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"kernels"}
!2 = !{!"llc-flags", !"-O1"}
!3 = !{!"mcpu", !"x86-64-v3"}
!4 = !{!"passes", !"verify"}
!5 = !{!"seed", !"0"}
