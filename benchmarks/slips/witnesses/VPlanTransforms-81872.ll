; RUN: opt -passes=loop-vectorize -force-vector-width=4 -force-vector-interleave=1
; fix: https://github.com/llvm/llvm-project/issues/81872
; test: Transforms/LoopVectorize/X86/pr81872.ll

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@marks = global [32 x i32] zeroinitializer

define i32 @f(i32 %mark) "target-features"="+avx2" {
entry:
  br label %loop

loop:
  %i = phi i64 [ 1, %entry ], [ %next, %latch ]
  %odd = trunc i64 %i to i1
  br i1 %odd, label %latch, label %write

write:
  %after = or disjoint i64 %i, 1
  %slot = getelementptr inbounds i32, ptr @marks, i64 %after
  store i32 %mark, ptr %slot
  br label %latch

latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 17
  br i1 %more, label %loop, label %done

done:
  %r = load i32, ptr getelementptr (i32, ptr @marks, i64 3)
  ret i32 %r
}
