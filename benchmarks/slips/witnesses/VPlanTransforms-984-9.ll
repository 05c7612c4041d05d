; RUN: opt -passes=loop-vectorize -force-vector-width=4 -force-vector-interleave=1
target triple = "x86_64-unknown-linux-gnu"
define i8 @f(i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i8 [ 0, %entry ], [ %sn, %loop ]
  %c = trunc i64 %i to i1
  %neg = sub i8 0, %x
  %v = select i1 %c, i8 %neg, i8 %x
  %sn = add nsw i8 %s, %v
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret i8 %sn
}
