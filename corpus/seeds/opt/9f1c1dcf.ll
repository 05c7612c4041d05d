target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define { i32, i32 } @f0(i32 noundef %0) {
entry:
  %1 = and i32 %0, 7
  %2 = add i32 %1, 1
  br label %loop

loop:                                             ; preds = %join, %entry
  %3 = phi i32 [ 0, %entry ], [ %8, %join ]
  %4 = phi i32 [ %0, %entry ], [ %6, %join ]
  %5 = phi i32 [ %0, %entry ], [ %7, %join ]
  switch i32 %4, label %join [
    i32 0, label %state
    i32 1, label %state1
  ]

join:                                             ; preds = %state1, %state, %loop
  %6 = phi i32 [ 0, %loop ], [ 1, %state ], [ 0, %state1 ]
  %7 = phi i32 [ %5, %loop ], [ %10, %state ], [ %11, %state1 ]
  %8 = add nuw i32 %3, 1
  %9 = icmp ult i32 %8, %2
  br i1 %9, label %loop, label %after

state:                                            ; preds = %loop
  %10 = shl nuw nsw i32 %3, 1
  br label %join

state1:                                           ; preds = %loop
  %11 = xor i32 %4, %4
  br label %join

after:                                            ; preds = %join
  %12 = insertvalue { i32, i32 } poison, i32 %6, 0
  %13 = insertvalue { i32, i32 } %12, i32 %7, 1
  ret { i32, i32 } %13
}

!dissent.case = !{!0, !1, !2, !3, !4}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"kernels"}
!2 = !{!"llc-flags", !"-O2"}
!3 = !{!"passes", !"nary-reassociate"}
!4 = !{!"seed", !"0"}
