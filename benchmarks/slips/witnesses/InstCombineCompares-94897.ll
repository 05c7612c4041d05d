; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/94897
; test: Transforms/InstCombine/icmp.ll pr94897 test_icmp_shl_nuw test_icmp_shl_nuw_i31 test_icmp_shl_nsw test_icmp_shl_nsw_i31

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i1 @f(i32 %v) {
  %high = shl nsw i32 %v, 16
  %r = icmp ult i32 %high, -196608
  ret i1 %r
}
