target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@g3 = internal constant [64 x i8] c"\80\80\80\81\81\81\81\00\00\00\80\80\80\80\80\80\80\F9\F9\F9\F9\7F\00\00\00\00\00\00\15\01\01\80\05~\7F\7F\7F\7F\7F\09\06\06\06\01\01\01\01\FF\FC\FC\FC\80\80\FE\FE\FE\FE\00\00\05\80\80\80\F8", align 16

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p5.p0.i64(ptr addrspace(5) noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #0

define i8 @f(i32 %a0) {
entry:
  %v0 = alloca [32 x i8], align 1, addrspace(5)
  call void @llvm.memcpy.p5.p0.i64(ptr addrspace(5) %v0, ptr @g3, i64 0, i1 false)
  %v1 = addrspacecast ptr addrspace(5) %v0 to ptr
  %v2 = getelementptr i8, ptr %v1, i32 %a0
  %v3 = addrspacecast ptr %v2 to ptr addrspace(5)
  %v4 = load i8, ptr addrspace(5) %v3, align 1
  ret i8 %v4
}

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }

!dissent.case = !{!0, !1, !2, !3}
!dissent.inputs = !{!4}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"mutate"}
!2 = !{!"passes", !"instcombine"}
!3 = !{!"seed", !"184507979458645"}
!4 = !{!"f", !5, !6}
!5 = !{i32 2}
!6 = !{}
