; RUN: opt -passes=loop-vectorize -force-vector-width=4 -force-vector-interleave=1
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %j = mul i64 %i, 3
  %p = getelementptr i8, ptr %a, i64 %j
  %v = load i8, ptr %p
  store i8 77, ptr %p
  %m = and i64 %i, 1
  %c = icmp eq i64 %m, 0
  br i1 %c, label %then, label %latch
then:
  %q = getelementptr i8, ptr %b, i64 %i
  store i8 %v, ptr %q
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
