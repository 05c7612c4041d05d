; RUN: opt -passes=loop-vectorize -force-vector-width=4 -force-vector-interleave=1
target triple = "aarch64-unknown-linux-gnu"
define void @f(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i8, ptr %a, i64 %i
  %v = load i8, ptr %p
  %z = zext i8 %v to i32
  %s = add nuw nsw i32 %z, 100
  %t = trunc i32 %s to i8
  %q = getelementptr i8, ptr %b, i64 %i
  store i8 %t, ptr %q
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
