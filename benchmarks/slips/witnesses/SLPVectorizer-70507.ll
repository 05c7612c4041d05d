; RUN: opt -passes=slp-vectorizer -slp-threshold=-100
; fix: https://github.com/llvm/llvm-project/issues/70507
; test: Transforms/SLPVectorizer/X86/bool-logical-op-reduction-with-poison.ll
; test: Transforms/SLPVectorizer/X86/reduction-bool-logic-op-inside.ll

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i1 @f(<4 x i32> %v, i32 %amount, i1 %extra) {
  %wide = icmp ugt i32 %amount, 31
  %v0 = extractelement <4 x i32> %v, i32 0
  %v1 = extractelement <4 x i32> %v, i32 1
  %v2 = extractelement <4 x i32> %v, i32 2
  %v3 = extractelement <4 x i32> %v, i32 3
  %s0 = lshr i32 %v0, %amount
  %s1 = lshr i32 %v1, %amount
  %s2 = lshr i32 %v2, %amount
  %s3 = lshr i32 %v3, %amount
  %c0 = icmp eq i32 %s0, 5
  %c1 = icmp eq i32 %s1, 6
  %c2 = icmp eq i32 %s2, 7
  %c3 = icmp eq i32 %s3, 8
  %a0 = select i1 %wide, i1 true, i1 %c0
  %a1 = select i1 %a0, i1 true, i1 %c1
  %a2 = select i1 %a1, i1 true, i1 %c2
  %a3 = select i1 %a2, i1 true, i1 %c3
  %r = or i1 %a3, %extra
  ret i1 %r
}
