; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/91127
; test: Transforms/InstCombine/icmp-of-trunc-ext.ll test_eq1 test_eq2 test_ult test_slt test_ult_nuw test_slt_nuw

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i1 @f(i64 %wide, i16 %narrow) {
  %a = trunc nsw i64 %wide to i8
  %b = trunc nsw i16 %narrow to i8
  %r = icmp sgt i8 %a, %b
  ret i1 %r
}
