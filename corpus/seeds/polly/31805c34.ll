target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.umin.i64(i64, i64) #0

define i32 @f1(ptr noalias noundef align 4 dereferenceable(576) %0, ptr noalias noundef align 8 dereferenceable(1152) %1, i64 %2) {
entry:
  %3 = call i64 @llvm.umin.i64(i64 %2, i64 40)
  br label %nest

nest:                                             ; preds = %entry
  br label %loop

loop:                                             ; preds = %merge, %nest
  %4 = phi i32 [ -2147483645, %nest ], [ %40, %merge ]
  %i = phi i64 [ 1, %nest ], [ %42, %merge ]
  %5 = phi i32 [ %41, %merge ], [ 127, %nest ]
  %6 = add nsw i64 %3, 1
  %7 = getelementptr inbounds i32, ptr %0, i64 %6
  %8 = load i32, ptr %7, align 4
  %9 = icmp ne i32 %8, 1
  br i1 %9, label %web1, label %web

web:                                              ; preds = %loop
  %10 = sub i32 %4, %4
  %11 = xor i32 %4, %10
  br label %web1

web1:                                             ; preds = %web, %loop
  %12 = phi i32 [ %11, %web ], [ %4, %loop ]
  %13 = trunc i64 %i to i32
  %14 = xor i32 %4, %12
  %15 = add nsw i64 %i, 1
  %16 = getelementptr inbounds i32, ptr %0, i64 %15
  %17 = load i32, ptr %16, align 4
  %18 = add i32 %17, %14
  store i32 %18, ptr %16, align 4
  %19 = shl i32 %18, 7
  %20 = xor i32 %12, %19
  %21 = add nsw i64 %i, %3
  %22 = add nsw i64 %21, 1
  %23 = getelementptr inbounds i32, ptr %0, i64 %22
  %24 = load i32, ptr %23, align 4
  %25 = icmp slt i32 %24, %24
  br i1 %25, label %web2, label %merge

web2:                                             ; preds = %web1
  %26 = phi i32 [ %5, %web1 ]
  %27 = zext i32 %20 to i64
  %28 = xor i64 %27, %27
  %29 = add nsw i64 %i, %i
  %30 = add nsw i64 %29, -1
  %31 = getelementptr inbounds i64, ptr %1, i64 %30
  %32 = load i64, ptr %31, align 8
  %33 = sub i64 %32, %28
  store i64 %33, ptr %31, align 8
  %34 = add nsw i64 %i, %i
  %35 = add nsw i64 %34, 1
  %36 = getelementptr inbounds i64, ptr %1, i64 %35
  %37 = load i64, ptr %36, align 8
  %38 = trunc i64 %37 to i32
  %39 = xor i32 %38, %24
  br label %merge

merge:                                            ; preds = %web2, %web1
  %40 = phi i32 [ %39, %web2 ], [ %20, %web1 ]
  %41 = phi i32 [ %5, %web1 ], [ %26, %web2 ]
  %42 = add nsw i64 %i, 1
  %43 = icmp sge i64 %42, 21
  br i1 %43, label %after, label %loop

after:                                            ; preds = %merge
  %44 = phi i32 [ %40, %merge ]
  ret i32 %41
}

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!dissent.case = !{!0, !1, !2, !3, !4, !5, !6}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"scop"}
!2 = !{!"llc-flags", !"-O2"}
!3 = !{!"mcpu", !"x86-64-v2"}
!4 = !{!"opt-flags", !"-polly-process-unprofitable -polly-optimizer=none -polly-stmt-granularity=bb"}
!5 = !{!"passes", !"polly-custom<prepare;simplify;optree;delicm;codegen>"}
!6 = !{!"seed", !"0"}
