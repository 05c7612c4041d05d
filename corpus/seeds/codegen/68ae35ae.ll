target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f0(ptr noalias noundef align 2 dereferenceable(128) %0, ptr noalias noundef align 2 dereferenceable(128) %1) {
entry:
  br label %loop

loop:                                             ; preds = %loop, %entry
  %i = phi i32 [ 0, %entry ], [ %8, %loop ]
  %2 = add nsw i32 %i, 2
  %3 = sext i32 %2 to i64
  %4 = getelementptr inbounds i16, ptr %0, i64 %3
  %5 = load i16, ptr %4, align 2
  %6 = sext i32 5 to i64
  %7 = getelementptr inbounds i16, ptr %1, i64 %6
  store i16 %5, ptr %7, align 2
  %8 = add nuw i32 %i, 1
  %9 = icmp ne i32 %8, 4
  br i1 %9, label %loop, label %after

after:                                            ; preds = %loop
  ret void
}

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"kernels"}
!2 = !{!"llc-flags", !"-O0"}
!3 = !{!"mcpu", !"x86-64-v4"}
!4 = !{!"passes", !"verify"}
!5 = !{!"seed", !"0"}
