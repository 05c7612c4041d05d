; RUN: opt -S -passes=infer-address-spaces %s | FileCheck %s
; END.

; @f(ptr buffer0 + 0), buffer0 = 8 bytes 0000000005000000
; expected: true
; actual:   false
; This forbids the wrong output. With the fix, regenerate it with update_test_checks.py.
; CHECK-NOT: ; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none){{[[:space:]]+}}declare ptr @llvm.ptrmask.p0.i64(ptr, i64) #0{{[[:space:]]+}}define i1 @f(ptr addrspace(3) %a0) {{[{]}}{{[[:space:]]+}}entry:{{[[:space:]]+}}%v1 = select i1 false, ptr addrspace(3) %a0, ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3)){{[[:space:]]+}}%0 = call ptr addrspace(3) @llvm.ptrmask.p3.i32(ptr addrspace(3) %v1, i32 -2){{[[:space:]]+}}%v3 = icmp eq ptr addrspace(3) %0, addrspacecast (ptr null to ptr addrspace(3)){{[[:space:]]+}}ret i1 %v3{{[[:space:]]+}}}{{[[:space:]]+}}; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none){{[[:space:]]+}}declare ptr addrspace(3) @llvm.ptrmask.p3.i32(ptr addrspace(3), i32) #0{{[[:space:]]+}}attributes #0 = {{[{]}} nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64) #0

define i1 @f(ptr addrspace(3) %a0) {
entry:
  %v0 = addrspacecast ptr addrspace(3) %a0 to ptr
  %v1 = select i1 false, ptr %v0, ptr null
  %v2 = call ptr @llvm.ptrmask.p0.i64(ptr %v1, i64 -2)
  %v3 = icmp eq ptr %v2, null
  ret i1 %v3
}

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
