target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @f0(ptr noalias noundef align 4 dereferenceable(512) %0, ptr noalias noundef align 4 dereferenceable(512) %1, i32 noundef range(i32 -3, 18) %2) {
entry:
  %3 = and i32 %2, 7
  %4 = add i32 %3, 1
  %5 = icmp ule i32 %4, 0
  br i1 %5, label %after, label %loop

loop:                                             ; preds = %loop, %entry
  %i = phi i32 [ %4, %entry ], [ %13, %loop ]
  %6 = phi i32 [ 0, %entry ], [ %7, %loop ]
  %7 = add i32 %6, 1
  %8 = mul i32 %i, %i
  %9 = freeze i32 %8
  %10 = zext i32 %6 to i64
  %11 = add nsw i64 %10, 8
  %12 = getelementptr nusw i32, ptr %1, i64 %11
  store i32 %9, ptr %12, align 4
  %13 = add i32 %i, -1
  %14 = icmp ult i32 0, %13
  br i1 %14, label %loop, label %after, !llvm.loop !6

after:                                            ; preds = %loop, %entry
  %15 = phi i32 [ %7, %loop ], [ 0, %entry ]
  ret void
}

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"loops"}
!2 = !{!"llc-flags", !"-O0"}
!3 = !{!"mcpu", !"x86-64-v4"}
!4 = !{!"passes", !"verify"}
!5 = !{!"seed", !"0"}
!6 = distinct !{!6, !7, !8, !9}
!7 = !{!"llvm.loop.vectorize.enable", i1 true}
!8 = !{!"llvm.loop.vectorize.width", i32 2}
!9 = !{!"llvm.loop.unroll.count", i32 4}
