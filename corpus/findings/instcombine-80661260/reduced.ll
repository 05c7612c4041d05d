target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memmove.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) #0

define void @f(ptr %a0) {
entry:
  %v0 = getelementptr i8, ptr %a0, i64 6
  call void @llvm.memmove.p0.p0.i64(ptr %a0, ptr %v0, i64 8, i1 false)
  ret void
}

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }

!dissent.case = !{!0, !1, !2, !3}
!dissent.inputs = !{!4}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"memory"}
!2 = !{!"passes", !"instcombine"}
!3 = !{!"seed", !"17930994207272"}
!4 = !{!"f", !5, !7, !9}
!5 = !{!6}
!6 = !{i64 0, i64 0}
!7 = !{!8}
!8 = !{!"07de080808080008000800fa07fa00fa000008de00de0000fa00000807080808de070800080000fa0807fa0700000807", null, !"............pppp................................", i64 0, !""}
!9 = !{i64 1, i64 0, i64 0, i64 0}
