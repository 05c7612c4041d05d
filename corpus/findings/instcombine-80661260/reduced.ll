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

!dissent.case = !{!0, !1, !2, !3}
!dissent.inputs = !{!4}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"memory"}
!2 = !{!"passes", !"instcombine"}
!3 = !{!"seed", !"40070781418041"}
!4 = !{!"f", !5, !7}
!5 = !{i8 poison, !6}
!6 = !{i64 0, i64 16}
!7 = !{!8}
!8 = !{!"0900000000000000c0fffffff0ffffff00000000f0ffffff010000000f000000"}
