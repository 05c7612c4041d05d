target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <2 x i32> @llvm.cttz.v2i32(<2 x i32>, i1 immarg) #0

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <2 x i32> @llvm.fshr.v2i32(<2 x i32>, <2 x i32>, <2 x i32>) #1

define { <2 x i32>, <2 x i32> } @f2(<2 x i32> %0) {
entry:
  %1 = call <2 x i32> @llvm.cttz.v2i32(<2 x i32> %0, i1 true)
  %2 = ashr <2 x i32> %1, splat (i32 12)
  %3 = freeze <2 x i32> %2
  %4 = xor <2 x i32> %3, splat (i32 22)
  %5 = call range(i32 -5, 1632474449) <2 x i32> @llvm.fshr.v2i32(<2 x i32> %1, <2 x i32> %1, <2 x i32> %4)
  %6 = lshr <2 x i32> %5, splat (i32 3)
  %7 = shl <2 x i32> splat (i32 3), %6
  %8 = mul <2 x i32> <i32 0, i32 -2147483647>, %4
  %9 = sub <2 x i32> <i32 -1423936317, i32 poison>, %8
  %10 = freeze <2 x i32> %9
  %11 = insertvalue { <2 x i32>, <2 x i32> } poison, <2 x i32> %10, 0
  %12 = insertvalue { <2 x i32>, <2 x i32> } %11, <2 x i32> %7, 1
  ret { <2 x i32>, <2 x i32> } %12
}

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"peephole"}
!2 = !{!"llc-flags", !"-O0"}
!3 = !{!"mcpu", !"x86-64-v3"}
!4 = !{!"passes", !"verify"}
!5 = !{!"seed", !"0"}
