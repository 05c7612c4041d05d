target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <16 x fp128> @llvm.ldexp.v16f128.v16i32(<16 x fp128>, <16 x i32>) #0

define <16 x fp128> @f1(<16 x fp128> %0, <16 x i32> %1, ptr noalias noundef align 16 dereferenceable(128) %2) {
entry:
  %3 = call reassoc nnan ninf nsz <16 x fp128> @llvm.ldexp.v16f128.v16i32(<16 x fp128> %0, <16 x i32> %1)
  %4 = fptrunc reassoc ninf nsz <16 x fp128> %3 to <16 x double>
  %5 = fpext nsz <16 x double> %4 to <16 x fp128>
  store <16 x double> %4, ptr %2, align 16
  ret <16 x fp128> %5
}

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!dissent.case = !{!0, !1, !2, !3, !4}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"float"}
!2 = !{!"llc-flags", !"-O0"}
!3 = !{!"passes", !"verify"}
!4 = !{!"seed", !"0"}
