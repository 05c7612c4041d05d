target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define { i32, i32 } @f0(i32 %0, ptr addrspace(1) noundef align 8 dereferenceable(48) %1) {
entry:
  %2 = getelementptr nusw i32, ptr addrspace(1) %1, i64 3
  %3 = load i32, ptr addrspace(1) %2, align 1
  %4 = addrspacecast ptr addrspace(1) %1 to ptr
  %5 = addrspacecast ptr addrspace(1) %1 to ptr
  %6 = icmp ugt i32 %3, %0
  %7 = select i1 %6, ptr %4, ptr %5
  store i32 65536, ptr %7, align 8
  %8 = getelementptr i32, ptr %7, i64 4
  %9 = load i32, ptr %8, align 8
  %10 = freeze i32 %9
  %11 = and i32 %10, 1
  %12 = getelementptr i8, ptr %7, i32 %11
  %13 = load i32, ptr %12, align 1
  %14 = addrspacecast ptr %7 to ptr addrspace(1)
  %15 = addrspacecast ptr addrspace(1) %14 to ptr
  %16 = getelementptr inbounds i8, ptr %7, i64 29
  %17 = getelementptr inbounds i8, ptr %16, i64 -25
  %18 = icmp ne i32 %13, 65536
  %19 = select i1 %18, ptr %15, ptr %17
  %20 = getelementptr i8, ptr %19, i64 12
  store i32 %9, ptr %20, align 1
  %21 = getelementptr inbounds i8, ptr %7, i64 47
  %22 = getelementptr i8, ptr %21, i64 -43
  %23 = load i32, ptr %22, align 4
  %24 = load i32, ptr %19, align 4
  %25 = insertvalue { i32, i32 } poison, i32 %24, 0
  %26 = insertvalue { i32, i32 } %25, i32 %23, 1
  ret { i32, i32 } %26
}

!dissent.case = !{!0, !1, !2, !3, !4, !5}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"addrspace"}
!2 = !{!"llc-flags", !"-O2"}
!3 = !{!"mcpu", !"x86-64-v2"}
!4 = !{!"passes", !"verify"}
!5 = !{!"seed", !"0"}
