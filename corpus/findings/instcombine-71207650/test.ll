; RUN: opt -S '-passes=instcombine<no-verify-fixpoint>' %s | FileCheck %s

; @f(<1 x i1> splat (i1 true))
; must give -1, not 1.
; Once that holds, regenerate the checks with update_test_checks.py.
; CHECK-LABEL: f(
; CHECK-NOT{LITERAL}: %0 = extractelement <1 x i1> %a0, i64 0

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i8 @llvm.vector.reduce.mul.v1i8(<1 x i8>) #0

define i8 @f(<1 x i1> %a0) {
entry:
  %v0 = sext <1 x i1> %a0 to <1 x i8>
  %v1 = call i8 @llvm.vector.reduce.mul.v1i8(<1 x i8> %v0)
  ret i8 %v1
}

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
