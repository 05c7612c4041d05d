; RUN: opt -passes=loop-vectorize -force-vector-width=4 -force-vector-interleave=1 -prefer-predicate-over-epilogue=predicate-dont-vectorize
target triple = "x86_64-unknown-linux-gnu"
define i64 @f(i64 %x) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 2, %entry ], [ %kn, %loop ]
  %s = phi i64 [ 0, %entry ], [ %sn, %loop ]
  %v = xor i64 %k, %x
  %sn = add i64 %s, %v
  %kn = add i64 %k, 1
  %done = icmp eq i64 %kn, 9
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %sn
}
