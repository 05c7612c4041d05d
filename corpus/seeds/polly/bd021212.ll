target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define range(i8 127, 8) i8 @f0(ptr noalias noundef align 4 dereferenceable(576) %0, ptr noalias noundef align 4 dereferenceable(576) %1, ptr noalias noundef align 4 dereferenceable(576) %2, i32 range(i32 -2147483645, 6) %3, i8 noundef %4, i64 noundef %5) {
entry:
  %6 = trunc i64 %5 to i2
  %7 = add i2 %6, -2
  %8 = sext i2 %7 to i64
  %9 = add nsw i64 %8, 2
  br label %nest

nest:                                             ; preds = %entry
  br label %loop

loop:                                             ; preds = %after2, %nest
  %10 = phi i8 [ %37, %after2 ], [ %4, %nest ]
  %11 = phi i32 [ %36, %after2 ], [ %3, %nest ]
  %i = phi i64 [ 0, %nest ], [ %38, %after2 ]
  %12 = add nsw i64 %i, %i
  %13 = mul nsw i64 %i, -1
  %14 = add nsw i64 %13, 5
  %15 = getelementptr inbounds [12 x i32], ptr %0, i64 %12, i64 %14
  br label %loop1

loop1:                                            ; preds = %merge, %loop
  %16 = phi i32 [ %31, %merge ], [ -2, %loop ]
  %i3 = phi i64 [ 5, %loop ], [ %34, %merge ]
  %17 = phi i8 [ %10, %loop ], [ %28, %merge ]
  %18 = add nsw i64 %i3, 2
  %19 = getelementptr inbounds i32, ptr %1, i64 %18
  %20 = load i32, ptr %19, align 4
  %21 = icmp sgt i32 %20, %16
  br i1 %21, label %web4, label %web

web:                                              ; preds = %loop1
  %22 = mul nsw i64 %i3, -1
  %23 = add nsw i64 %22, %i3
  %24 = add nsw i64 %23, 5
  %25 = getelementptr inbounds [12 x i32], ptr %0, i64 %24, i64 0
  %26 = load i32, ptr %25, align 4
  %27 = trunc i32 %26 to i8
  br label %web4

web4:                                             ; preds = %web, %loop1
  %28 = phi i8 [ %17, %loop1 ], [ %27, %web ]
  %29 = sext i8 %28 to i32
  %30 = sub i32 %29, %29
  %31 = or i32 %16, %30
  br label %merge

merge:                                            ; preds = %web4
  %32 = sext i8 %28 to i32
  %33 = getelementptr inbounds i32, ptr %1, i64 %i3
  store i32 %32, ptr %33, align 4
  %34 = add i64 %i3, -1
  %35 = icmp sgt i64 %34, 0
  br i1 %35, label %loop1, label %after2

after2:                                           ; preds = %merge
  %36 = phi i32 [ %31, %merge ]
  %37 = phi i8 [ %28, %merge ]
  store i32 %36, ptr %15, align 4
  %38 = add nsw i64 %i, 1
  %39 = icmp ult i64 %38, 5
  br i1 %39, label %loop, label %after

after:                                            ; preds = %after2
  ret i8 %37
}

!dissent.case = !{!0, !1, !2, !3, !4, !5, !6}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"scop"}
!2 = !{!"llc-flags", !"-O2"}
!3 = !{!"mcpu", !"x86-64-v3"}
!4 = !{!"opt-flags", !"-polly-process-unprofitable -polly-optimizer=none -polly-default-tile-size=3 -polly-parallel -polly-parallel-force -polly-codegen-verify"}
!5 = !{!"passes", !"polly"}
!6 = !{!"seed", !"0"}
