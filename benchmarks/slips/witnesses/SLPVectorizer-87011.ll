; RUN: opt -passes=slp-vectorizer -slp-threshold=-100
; fix: https://github.com/llvm/llvm-project/issues/87011
; test: Transforms/SLPVectorizer/RISCV/init-ext-node-not-truncable.ll

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr noalias %out, <2 x i8> %a) {
  %a0 = extractelement <2 x i8> %a, i32 0
  %s0 = sext i8 %a0 to i32
  %x0 = xor i32 %s0, 5
  %o0 = or i32 %x0, 16
  %z0 = zext i32 %o0 to i64
  %p0 = getelementptr i64, ptr %out, i64 0
  store i64 %z0, ptr %p0
  %a1 = extractelement <2 x i8> %a, i32 1
  %s1 = sext i8 %a1 to i32
  %x1 = xor i32 %s1, 6
  %o1 = or i32 %x1, 17
  %z1 = zext i32 %o1 to i64
  %p1 = getelementptr i64, ptr %out, i64 1
  store i64 %z1, ptr %p1
  ret void
}
