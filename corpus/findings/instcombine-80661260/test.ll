; RUN: opt -S '-passes=instcombine<no-verify-fixpoint>' %s | FileCheck %s
; END.

; @f(i8 poison, ptr buffer0 + 16), buffer0 = 32 bytes 0900000000000000c0fffffff0ffffff00000000f0ffffff010000000f000000
; expected: 0x0
; actual:   poison
; This forbids the wrong output. With the fix, regenerate it with update_test_checks.py.
; CHECK-NOT: ; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: write){{[[:space:]]+}}declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #0{{[[:space:]]+}}; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite){{[[:space:]]+}}declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #1{{[[:space:]]+}}define void @f(i8 %a0, ptr %a1) {{[{]}}{{[[:space:]]+}}entry:{{[[:space:]]+}}%v0 = alloca [2 x i8], align 16{{[[:space:]]+}}call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(2) %v0, i8 %a0, i64 2, i1 false){{[[:space:]]+}}store i8 0, ptr %v0, align 16{{[[:space:]]+}}%0 = load i16, ptr %v0, align 16{{[[:space:]]+}}store i16 %0, ptr %a1, align 1{{[[:space:]]+}}ret void{{[[:space:]]+}}}{{[[:space:]]+}}attributes #0 = {{[{]}} nocallback nofree nounwind willreturn memory(argmem: write) }{{[[:space:]]+}}attributes #1 = {{[{]}} nocallback nofree nounwind willreturn memory(argmem: readwrite) }

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-unknown-linux-gnueabihf"

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #0

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #1

define void @f(i8 %a0, ptr %a1) {
entry:
  %v0 = alloca [2 x i8], align 16
  call void @llvm.memset.p0.i64(ptr %v0, i8 %a0, i64 2, i1 false)
  store i8 0, ptr %v0, align 16
  call void @llvm.memcpy.p0.p0.i64(ptr %a1, ptr %v0, i64 2, i1 false)
  ret void
}

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
