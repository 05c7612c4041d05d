target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.umin.i64(i64, i64) #0

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.fptoui.sat.i32.f64(double) #0

define i32 @f2(ptr noalias noundef align 4 dereferenceable(576) %0, ptr noalias noundef align 4 dereferenceable(576) %1, ptr noalias noundef align 8 dereferenceable(1152) %2, i32 noundef %3, i64 %4) {
entry:
  %5 = call i64 @llvm.umin.i64(i64 %4, i64 10)
  br label %nest

nest:                                             ; preds = %entry
  br label %loop

loop:                                             ; preds = %merge, %nest
  %6 = phi i32 [ %3, %nest ], [ %30, %merge ]
  %i = phi i64 [ 0, %nest ], [ %34, %merge ]
  %7 = add nsw i64 %i, %i
  %8 = getelementptr inbounds i32, ptr %0, i64 %7
  %9 = load i32, ptr %8, align 4
  %10 = mul i32 %9, %9
  %11 = add nsw i64 %i, %i
  %12 = getelementptr inbounds i32, ptr %1, i64 %11
  %13 = load i32, ptr %12, align 4
  %14 = or i32 %13, %10
  store i32 %14, ptr %12, align 4
  %15 = add nsw i64 %i, %5
  %16 = getelementptr inbounds i32, ptr %1, i64 %15
  %17 = load i32, ptr %16, align 4
  %18 = icmp slt i32 %17, 3
  br i1 %18, label %web, label %web1

web:                                              ; preds = %loop
  %19 = add nsw i64 %i, 2
  %20 = getelementptr inbounds double, ptr %2, i64 %19
  %21 = load double, ptr %20, align 8
  %22 = call i32 @llvm.fptoui.sat.i32.f64(double %21)
  %23 = mul i32 %6, %22
  %24 = add nsw i64 %i, 1
  %25 = getelementptr inbounds i32, ptr %1, i64 %24
  %26 = load i32, ptr %25, align 4
  %27 = icmp ugt i32 %26, %3
  br i1 %27, label %web1, label %merge

web1:                                             ; preds = %web, %loop
  %28 = phi i32 [ %6, %loop ], [ %23, %web ]
  %29 = getelementptr inbounds i32, ptr %1, i64 %i
  store i32 %28, ptr %29, align 4
  br label %merge

merge:                                            ; preds = %web1, %web
  %30 = phi i32 [ %28, %web1 ], [ %23, %web ]
  %31 = sitofp i32 %30 to double
  %32 = add nsw i64 %i, %5
  %33 = getelementptr inbounds double, ptr %2, i64 %32
  store double %31, ptr %33, align 8
  %34 = add nsw i64 %i, 1
  %35 = icmp ne i64 8, %34
  br i1 %35, label %loop, label %after

after:                                            ; preds = %merge
  %36 = phi i32 [ %30, %merge ]
  ret i32 %36
}

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"scop"}
!2 = !{!"llc-flags", !"-O2 -fast-isel"}
!3 = !{!"opt-flags", !"-polly -polly-process-unprofitable -polly-optimizer=none -polly-loopfusion-greedy -prefer-predicate-over-epilogue=predicate-else-scalar-epilogue -slp-threshold=-20"}
!4 = !{!"passes", !"default<O3>"}
!5 = !{!"seed", !"0"}
