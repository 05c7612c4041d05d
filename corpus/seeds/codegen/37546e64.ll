target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i32 @f0(ptr noalias noundef align 4 dereferenceable(512) %0, ptr noalias noundef align 1 dereferenceable(128) %1, ptr noalias noundef align 1 dereferenceable(128) %2, i32 %3) {
entry:
  br label %loop

loop:                                             ; preds = %loop, %entry
  %i = phi i16 [ 1, %entry ], [ %11, %loop ]
  %4 = phi i32 [ %3, %entry ], [ %5, %loop ]
  %5 = add nuw nsw i32 %4, 1427893661
  %6 = sitofp i16 %i to float
  %7 = fcmp nnan ult float %6, %6
  %8 = select i1 %7, float %6, float 3.000000e+00
  %9 = fmul float %6, %8
  %10 = getelementptr inbounds float, ptr %0, i64 6
  store float %9, ptr %10, align 4
  %11 = add i16 %i, 1
  %12 = icmp ule i16 %11, 31
  br i1 %12, label %loop, label %after, !llvm.loop !6

after:                                            ; preds = %loop
  %13 = phi i32 [ %5, %loop ]
  ret i32 %13
}

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"loops"}
!2 = !{!"llc-flags", !"-O0 -fast-isel"}
!3 = !{!"mcpu", !"x86-64-v4"}
!4 = !{!"passes", !"verify"}
!5 = !{!"seed", !"0"}
!6 = distinct !{!6, !7}
!7 = !{!"llvm.loop.distribute.enable", i1 true}
