target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i64 @f(i64 %a0, i64 %a1, ptr %a2) {
entry:
  br label %bb1

bb1:                                              ; preds = %bb1, %entry
  %v0 = phi i32 [ 0, %entry ], [ %v10, %bb1 ]
  %v1 = phi i64 [ %a0, %entry ], [ %v9, %bb1 ]
  %v2 = phi i64 [ %a1, %entry ], [ %v3, %bb1 ]
  %v3 = lshr i64 %v2, 1
  %v4 = xor i64 %v2, %v1
  %v5 = and i64 %v4, 1
  %v6 = icmp eq i64 %v5, 0
  %v7 = lshr i64 %v1, 1
  %v8 = xor i64 %v7, 0
  %v9 = select i1 %v6, i64 %v7, i64 %v8
  %v10 = add i32 %v0, 1
  %v11 = icmp eq i32 %v10, 8
  br i1 %v11, label %bb2, label %bb1

bb2:                                              ; preds = %bb1
  %v12 = trunc i64 %v5 to i8
  store i8 %v12, ptr %a2, align 1
  ret i64 %v9
}

!dissent.case = !{!0, !1, !2}
!dissent.inputs = !{!3}

!0 = !{!"format", !"1"}
!1 = !{!"origin", !"frontend"}
!2 = !{!"passes", !"loop-idiom"}
!3 = !{!"f", !4, !6}
!4 = !{i64 3, i64 3, !5}
!5 = !{i64 0, i64 1}
!6 = !{!7}
!7 = !{!"0700000005000000"}
