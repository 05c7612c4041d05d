target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i16 @f0(ptr noundef align 2 dereferenceable(256) %0, i32 noundef %1) {
entry:
  %2 = urem i32 %1, 100
  %3 = add i32 %2, 1
  br label %loop

loop:                                             ; preds = %loop, %entry
  %4 = phi i16 [ %5, %loop ], [ 0, %entry ]
  %i = phi i32 [ 0, %entry ], [ %6, %loop ]
  %5 = mul i16 %4, -1
  %6 = add nsw i32 %i, 1
  %7 = icmp ne i32 %i, %3
  br i1 %7, label %loop, label %after, !llvm.loop !6

after:                                            ; preds = %loop
  ret i16 %5
}

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"loops"}
!2 = !{!"llc-flags", !"-O1"}
!3 = !{!"mcpu", !"x86-64-v2"}
!4 = !{!"passes", !"verify"}
!5 = !{!"seed", !"0"}
!6 = distinct !{!6, !7, !8, !9, !10}
!7 = !{!"llvm.loop.vectorize.enable", i1 true}
!8 = !{!"llvm.loop.vectorize.predicate.enable", i1 true}
!9 = !{!"llvm.loop.mustprogress"}
!10 = !{!"llvm.loop.distribute.enable", i1 true}
