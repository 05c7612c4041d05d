target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define range(i64 -534349766184408, 2728559612979581143) i64 @f0(ptr noalias noundef align 8 dereferenceable(1152) %0, ptr noalias noundef align 4 dereferenceable(576) %1, ptr noalias noundef align 4 dereferenceable(576) %2, i64 noundef %3, i8 %4) {
entry:
  %5 = zext i8 %4 to i32
  %6 = udiv i32 %5, 2
  br label %nest

nest:                                             ; preds = %entry
  br label %loop

loop:                                             ; preds = %merge, %nest
  %7 = phi i64 [ %23, %merge ], [ %3, %nest ]
  %i = phi i32 [ %6, %nest ], [ %24, %merge ]
  %8 = icmp slt i32 %i, 74
  br i1 %8, label %body, label %after

body:                                             ; preds = %loop
  %9 = mul nsw i32 %i, -1
  %10 = add i32 %9, 74
  %11 = getelementptr inbounds float, ptr %2, i32 %10
  %12 = load float, ptr %11, align 4
  %13 = fcmp ult float %12, 0.000000e+00
  br i1 %13, label %web1, label %web

web:                                              ; preds = %body
  %14 = sext i32 %i to i64
  br label %web1

web1:                                             ; preds = %web, %body
  %15 = phi i64 [ %14, %web ], [ %7, %body ]
  %16 = sext i32 %6 to i64
  %17 = add i64 %7, %15
  %18 = add i64 %15, %17
  br label %web2

web2:                                             ; preds = %web1
  %19 = getelementptr inbounds i32, ptr %1, i32 %i
  %20 = load i32, ptr %19, align 4
  %21 = sext i32 %20 to i64
  %22 = add i64 %21, %21
  %23 = add i64 %18, %22
  br label %merge

merge:                                            ; preds = %web2
  %24 = add nsw i32 %i, 1
  br label %loop

after:                                            ; preds = %loop
  ret i64 %7
}

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"scop"}
!2 = !{!"llc-flags", !"-O3"}
!3 = !{!"opt-flags", !"-polly-process-unprofitable -polly-stmt-granularity=bb"}
!4 = !{!"passes", !"polly-custom<prepare;simplify;codegen>"}
!5 = !{!"seed", !"0"}
