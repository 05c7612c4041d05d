; RUN: opt -S '-passes=instcombine<no-verify-fixpoint>' %s | FileCheck %s
; END.

; @f(<1 x i1> splat (i1 true))
; expected: -1
; actual:   1
; This forbids the wrong output. With the fix, regenerate it with update_test_checks.py.
; CHECK-NOT: ; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none){{[[:space:]]+}}declare i8 @llvm.vector.reduce.mul.v1i8(<1 x i8>) #0{{[[:space:]]+}}define i8 @f(<1 x i1> %a0) {{[{]}}{{[[:space:]]+}}entry:{{[[:space:]]+}}%0 = extractelement <1 x i1> %a0, i64 0{{[[:space:]]+}}%v1 = zext i1 %0 to i8{{[[:space:]]+}}ret i8 %v1{{[[:space:]]+}}}{{[[:space:]]+}}; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none){{[[:space:]]+}}declare i1 @llvm.vector.reduce.and.v1i1(<1 x i1>) #0{{[[:space:]]+}}attributes #0 = {{[{]}} nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
