; RUN: opt -passes=loop-vectorize -force-vector-width=4 -force-vector-interleave=1
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %a) "target-features"="+avx2" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %c = icmp ne i64 %i, 0
  br i1 %c, label %then, label %latch
then:
  %j = sub nuw nsw i64 %i, 1
  %q = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 77, ptr %q
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
