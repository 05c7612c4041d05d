; RUN: opt -passes=slp-vectorizer -slp-threshold=-100
; fix: https://github.com/llvm/llvm-project/issues/112577
; test: Transforms/SLPVectorizer/abs-overflow-incorrect-minbws.ll

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr noalias %out, <4 x i16> %v) {
  %v0 = extractelement <4 x i16> %v, i32 0
  %w0 = zext i16 %v0 to i32
  %m0 = mul i32 %w0, 77
  %a0 = call i32 @llvm.abs.i32(i32 %m0, i1 false)
  %t0 = trunc i32 %a0 to i16
  %p0 = getelementptr i16, ptr %out, i64 0
  store i16 %t0, ptr %p0
  %v1 = extractelement <4 x i16> %v, i32 1
  %w1 = zext i16 %v1 to i32
  %m1 = mul i32 %w1, 77
  %a1 = call i32 @llvm.abs.i32(i32 %m1, i1 false)
  %t1 = trunc i32 %a1 to i16
  %p1 = getelementptr i16, ptr %out, i64 1
  store i16 %t1, ptr %p1
  %v2 = extractelement <4 x i16> %v, i32 2
  %w2 = zext i16 %v2 to i32
  %m2 = mul i32 %w2, 77
  %a2 = call i32 @llvm.abs.i32(i32 %m2, i1 false)
  %t2 = trunc i32 %a2 to i16
  %p2 = getelementptr i16, ptr %out, i64 2
  store i16 %t2, ptr %p2
  %v3 = extractelement <4 x i16> %v, i32 3
  %w3 = zext i16 %v3 to i32
  %m3 = mul i32 %w3, 77
  %a3 = call i32 @llvm.abs.i32(i32 %m3, i1 false)
  %t3 = trunc i32 %a3 to i16
  %p3 = getelementptr i16, ptr %out, i64 3
  store i16 %t3, ptr %p3
  ret void
}
