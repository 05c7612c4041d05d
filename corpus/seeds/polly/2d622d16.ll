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
  %4 = phi i32 [ -2147483645, %nest ], [ %42, %merge ]
  %i = phi i64 [ 1, %nest ], [ %44, %merge ]
  %5 = phi i32 [ %43, %merge ], [ 127, %nest ]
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
  %16 = getelementptr inbounds i32, ptr %0, i64 %6
  %17 = load i32, ptr %16, align 4
  %18 = add i32 %17, %14
  store i32 %18, ptr %16, align 4
  %19 = shl i32 %18, 7
  %20 = shl i32 7, %18
  %21 = xor i32 %19, %20
  %22 = xor i32 %12, %21
  %23 = add nsw i64 %i, %3
  %24 = add nsw i64 %23, 1
  %25 = getelementptr inbounds i32, ptr %0, i64 %24
  %26 = load i32, ptr %25, align 4
  %27 = icmp slt i32 %26, %26
  br i1 %27, label %web2, label %merge

web2:                                             ; preds = %web1
  %28 = phi i32 [ %5, %web1 ]
  %29 = zext i32 %22 to i64
  %30 = xor i64 %29, %29
  %31 = add nsw i64 %i, %i
  %32 = add nsw i64 %31, -1
  %33 = getelementptr inbounds i64, ptr %1, i64 %32
  %34 = load i64, ptr %33, align 8
  %35 = sub i64 %34, %30
  store i64 %35, ptr %33, align 8
  %36 = add nsw i64 %i, %i
  %37 = add nsw i64 %36, 1
  %38 = getelementptr inbounds i64, ptr %1, i64 %37
  %39 = load i64, ptr %38, align 8
  %40 = trunc i64 %39 to i32
  %41 = xor i32 %40, %26
  br label %merge

merge:                                            ; preds = %web2, %web1
  %42 = phi i32 [ %41, %web2 ], [ %22, %web1 ]
  %43 = phi i32 [ %5, %web1 ], [ %28, %web2 ]
  %44 = add nsw i64 %i, 1
  %45 = icmp sge i64 %44, 21
  br i1 %45, label %after, label %loop

after:                                            ; preds = %merge
  %46 = phi i32 [ %42, %merge ]
  ret i32 %43
}

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!dissent.case = !{!0, !1, !2, !3, !4, !5, !6}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"scop"}
!2 = !{!"llc-flags", !"-O0"}
!3 = !{!"mcpu", !"x86-64-v4"}
!4 = !{!"opt-flags", !"-polly-process-unprofitable -polly-optimizer=none"}
!5 = !{!"passes", !"polly-custom<prepare;simplify;optree;delicm;codegen>"}
!6 = !{!"seed", !"0"}
