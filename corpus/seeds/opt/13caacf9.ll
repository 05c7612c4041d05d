target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #0

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p9.i64(ptr noalias writeonly captures(none), ptr addrspace(9) noalias readonly captures(none), i64, i1 immarg) #1

define { i32, i24, i32 } @f2(i32 noundef %0, ptr addrspace(9) noalias noundef align 16 dereferenceable(48) %1, i32 noundef range(i32 -1, 16777208) %2, <2 x i32> %3) {
entry:
  %4 = alloca { i32, i32, i32, i8, i32, i32, i32, i32, i32, i32, i32, i24, i32 }, align 8
  call void @llvm.memset.p0.i64(ptr align 8 %4, i8 32, i64 52, i1 false)
  call void @llvm.memcpy.p0.p9.i64(ptr align 8 %4, ptr addrspace(9) align 16 %1, i64 48, i1 false)
  %5 = xor i32 %0, 0
  %6 = getelementptr i32, ptr %4, i64 13
  %7 = getelementptr i8, ptr %6, i64 -48
  store i32 %5, ptr %7, align 4
  %8 = addrspacecast ptr %4 to ptr addrspace(1)
  br label %loop

loop:                                             ; preds = %loop, %entry
  %9 = phi i32 [ 0, %entry ], [ %15, %loop ]
  %10 = phi ptr addrspace(1) [ %8, %entry ], [ %14, %loop ]
  %11 = phi i32 [ %0, %entry ], [ %13, %loop ]
  %12 = load i32, ptr addrspace(1) %10, align 4
  %13 = sub i32 %0, %11
  %14 = getelementptr inbounds i8, ptr addrspace(1) %10, i64 4
  %15 = add i32 1, %9
  %16 = icmp ult i32 %15, 0
  br i1 %16, label %loop, label %after

after:                                            ; preds = %loop
  %17 = getelementptr inbounds i32, ptr addrspace(1) %8, i64 3
  store volatile <2 x i32> %3, ptr addrspace(1) %17, align 4
  %18 = getelementptr nusw i32, ptr %4, i64 1
  %19 = load i24, ptr %18, align 4
  %20 = getelementptr i8, ptr addrspace(1) %8, i64 4
  %21 = load i32, ptr addrspace(1) %20, align 4
  %22 = insertvalue { i32, i24, i32 } poison, i32 %21, 0
  %23 = insertvalue { i32, i24, i32 } %22, i24 %19, 1
  %24 = insertvalue { i32, i24, i32 } %23, i32 %12, 2
  ret { i32, i24, i32 } %24
}

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }

!dissent.case = !{!0, !1, !2, !3, !4}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"addrspace"}
!2 = !{!"llc-flags", !"-O3"}
!3 = !{!"passes", !"verify"}
!4 = !{!"seed", !"0"}
