target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define { i8, <4 x i8>, <4 x i64>, <2 x i8> } @f0(i8 %0, ptr noalias noundef align 16 dereferenceable(64) %1, ptr addrspace(1) noundef align 8 dereferenceable(48) %2, <2 x i8> %3, i48 %4) {
entry:
  %5 = alloca ptr, align 16
  %6 = load <4 x i8>, ptr %1, align 16
  %7 = addrspacecast ptr %1 to ptr addrspace(1)
  %8 = addrspacecast ptr addrspace(1) %7 to ptr addrspace(219)
  %9 = getelementptr inbounds i8, ptr addrspace(219) %8, i64 2
  store <2 x i8> %3, ptr addrspace(219) %9, align 1
  %10 = getelementptr i8, ptr %1, i64 2
  %11 = load <2 x i8>, ptr %10, align 2
  %12 = load <4 x i64>, ptr addrspace(219) %8, align 16
  %13 = sub i8 %0, 5
  store i8 %13, ptr addrspace(1) %2, align 8
  %14 = addrspacecast ptr addrspace(1) %2 to ptr
  store ptr %14, ptr %5, align 16
  %15 = addrspacecast ptr %5 to ptr addrspace(1)
  %16 = load ptr, ptr addrspace(1) %15, align 16
  %17 = getelementptr inbounds i8, ptr %16, i64 1
  %18 = add i48 %4, %4
  %19 = getelementptr inbounds i8, ptr %17, i64 6
  store i48 %18, ptr %19, align 1
  %20 = load <4 x i8>, ptr addrspace(1) %2, align 8
  %21 = getelementptr inbounds i8, ptr %17, i64 14
  %22 = load i8, ptr %21, align 1
  %23 = insertvalue { i8, <4 x i8>, <4 x i64>, <2 x i8> } poison, i8 %22, 0
  %24 = insertvalue { i8, <4 x i8>, <4 x i64>, <2 x i8> } %23, <4 x i8> %20, 1
  %25 = insertvalue { i8, <4 x i8>, <4 x i64>, <2 x i8> } %24, <4 x i64> %12, 2
  %26 = insertvalue { i8, <4 x i8>, <4 x i64>, <2 x i8> } %25, <2 x i8> %11, 3
  ret { i8, <4 x i8>, <4 x i64>, <2 x i8> } %26
}

!dissent.case = !{!0, !1, !2, !3, !4}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"addrspace"}
!2 = !{!"llc-flags", !"-O0"}
!3 = !{!"passes", !"verify"}
!4 = !{!"seed", !"0"}
