; RUN: opt -passes=indvars
; fix: https://github.com/llvm/llvm-project/issues/82243
; test: Transforms/IndVarSimplify/hoist-wide-inc-for-narrow-use-recompute-flags.ll

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f() {
entry:
  br label %loop

loop:
  %i = phi i32 [ 6, %entry ], [ %next, %latch ]
  %wide = sext i32 %i to i64
  %lower = add i32 %i, -2
  br label %inner

inner:
  call void @use(i64 %wide, i32 %lower)
  br i1 true, label %done, label %again

again:
  br i1 true, label %latch, label %inner

latch:
  %next = add i32 %i, -2
  br label %loop

done:
  ret void
}

declare void @use(i64, i32)
