; RUN: opt -passes=aggressive-instcombine
; fix: https://github.com/llvm/llvm-project/issues/118467
; test: Transforms/AggressiveInstCombine/X86/or-load.ll loadcombine_consecutive_idx_64

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@bytes = global [4 x i8] [i8 1, i8 2, i8 3, i8 4]

define i16 @f(i1 %c) {
  %back = select i1 %c, i64 -3000000000, i64 -2999999998
  %far = getelementptr i8, ptr @bytes, i64 %back
  %second = getelementptr i8, ptr %far, i64 3000000001
  %high = load i8, ptr %second
  %first = getelementptr i8, ptr %far, i64 3000000000
  %low = load i8, ptr %first
  %wh = zext i8 %high to i16
  %wl = zext i8 %low to i16
  %moved = shl i16 %wh, 8
  %r = or i16 %moved, %wl
  ret i16 %r
}
