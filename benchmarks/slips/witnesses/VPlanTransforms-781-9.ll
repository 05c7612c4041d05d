; RUN: opt -passes=loop-vectorize -force-vector-width=4 -force-vector-interleave=1
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %u = phi i8 [ 3, %entry ], [ %l, %loop ]
  %v = phi i8 [ 9, %entry ], [ %x, %loop ]
  %x = add i8 %u, 1
  %j = mul i64 %i, 3
  %p = getelementptr i8, ptr %a, i64 %j
  store i8 %v, ptr %p
  %l = load i8, ptr %p
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
