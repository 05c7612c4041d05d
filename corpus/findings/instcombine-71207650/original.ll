target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i8 @llvm.vector.reduce.mul.v1i8(<1 x i8>) #0

define <1 x i8> @f82(<1 x i8> %0, <1 x i8> %1, <8 x i1> %2, ptr noalias noundef align 1 dereferenceable(1) %3) {
entry:
  %4 = icmp sgt <1 x i8> %0, %1
  %5 = sext <1 x i1> %4 to <1 x i8>
  %6 = call i8 @llvm.vector.reduce.mul.v1i8(<1 x i8> %5)
  %7 = bitcast <8 x i1> %2 to <1 x i8>
  %8 = and <1 x i8> %1, %7
  %9 = add <1 x i8> %8, %5
  %10 = freeze <1 x i8> %9
  %11 = sub <1 x i8> zeroinitializer, %10
  %12 = or <1 x i8> %10, %11
  store i8 %6, ptr %3, align 1
  ret <1 x i8> %12
}

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!dissent.case = !{!0, !1, !2, !3, !4, !5}
!dissent.inputs = !{!6}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"peephole"}
!2 = !{!"llc-flags", !"-O2"}
!3 = !{!"mcpu", !"x86-64-v2"}
!4 = !{!"passes", !"instcombine"}
!5 = !{!"seed", !"238232627527250"}
!6 = !{!"f82", !7, !9}
!7 = !{<1 x i8> zeroinitializer, <1 x i8> splat (i8 -1), <8 x i1> <i1 true, i1 false, i1 true, i1 true, i1 false, i1 false, i1 true, i1 true>, !8}
!8 = !{i64 0, i64 2}
!9 = !{!10}
!10 = !{!"010000"}
