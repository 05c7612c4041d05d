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

!dissent.case = !{!0, !1, !2, !3}
!dissent.inputs = !{!4}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"addrspace"}
!2 = !{!"passes", !"infer-address-spaces"}
!3 = !{!"seed", !"13829318993216"}
!4 = !{!"f", !5, !7}
!5 = !{!6}
!6 = !{i64 0, i64 0}
!7 = !{!8}
!8 = !{!"0000000005000000"}
