; RUN: opt -passes=slp-vectorizer -slp-threshold=-100
; fix: https://github.com/llvm/llvm-project/issues/91025
; test: Transforms/SLPVectorizer/RISCV/smin-signed-zextended.ll

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr noalias %out, <4 x i16> %a, <4 x i16> %b) {
  %a0 = extractelement <4 x i16> %a, i32 0
  %b0 = extractelement <4 x i16> %b, i32 0
  %u0 = zext i16 %a0 to i32
  %n0 = xor i32 %u0, -1
  %s0 = sext i16 %b0 to i32
  %m0 = call i32 @llvm.smax.i32(i32 %n0, i32 %s0)
  %t0 = trunc i32 %m0 to i16
  %p0 = getelementptr i16, ptr %out, i64 0
  store i16 %t0, ptr %p0
  %a1 = extractelement <4 x i16> %a, i32 1
  %b1 = extractelement <4 x i16> %b, i32 1
  %u1 = zext i16 %a1 to i32
  %n1 = xor i32 %u1, -1
  %s1 = sext i16 %b1 to i32
  %m1 = call i32 @llvm.smax.i32(i32 %n1, i32 %s1)
  %t1 = trunc i32 %m1 to i16
  %p1 = getelementptr i16, ptr %out, i64 1
  store i16 %t1, ptr %p1
  %a2 = extractelement <4 x i16> %a, i32 2
  %b2 = extractelement <4 x i16> %b, i32 2
  %u2 = zext i16 %a2 to i32
  %n2 = xor i32 %u2, -1
  %s2 = sext i16 %b2 to i32
  %m2 = call i32 @llvm.smax.i32(i32 %n2, i32 %s2)
  %t2 = trunc i32 %m2 to i16
  %p2 = getelementptr i16, ptr %out, i64 2
  store i16 %t2, ptr %p2
  %a3 = extractelement <4 x i16> %a, i32 3
  %b3 = extractelement <4 x i16> %b, i32 3
  %u3 = zext i16 %a3 to i32
  %n3 = xor i32 %u3, -1
  %s3 = sext i16 %b3 to i32
  %m3 = call i32 @llvm.smax.i32(i32 %n3, i32 %s3)
  %t3 = trunc i32 %m3 to i16
  %p3 = getelementptr i16, ptr %out, i64 3
  store i16 %t3, ptr %p3
  ret void
}
