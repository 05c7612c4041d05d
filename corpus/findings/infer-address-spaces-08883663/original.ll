target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p5.i64(ptr addrspace(5) writeonly captures(none), i8, i64, i1 immarg) #0

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64) #1

define { i32, i1, i32, i1 } @f36(i32 noundef %0, ptr addrspace(1) noundef align 8 dereferenceable(128) %1, ptr addrspace(3) noundef align 8 dereferenceable(64) %2, i8 %3, i32 noundef range(i32 -512, 14) %4, ptr addrspace(3) %5) {
entry:
  %6 = alloca [16 x i32], align 4, addrspace(5)
  call void @llvm.memset.p5.i64(ptr addrspace(5) align 4 %6, i8 %3, i64 64, i1 false)
  %7 = getelementptr inbounds nuw i8, ptr addrspace(3) %2, i32 8
  store i32 -2147483648, ptr addrspace(3) %7, align 8
  %8 = icmp ule i8 %3, -8
  %9 = select i1 %8, ptr addrspace(3) %2, ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3))
  %10 = addrspacecast ptr addrspace(3) %9 to ptr
  %11 = icmp ule i1 %8, false
  %12 = select i1 %11, ptr %10, ptr null
  %13 = call ptr @llvm.ptrmask.p0.i64(ptr %12, i64 -2)
  %14 = icmp eq ptr %13, null
  %15 = addrspacecast ptr addrspace(3) %2 to ptr
  %16 = freeze ptr %15
  %17 = getelementptr inbounds nuw i8, ptr addrspace(3) %2, i32 1
  %18 = addrspacecast ptr addrspace(3) %17 to ptr
  %19 = select i1 %11, ptr %16, ptr %18
  %20 = and i32 %4, 7
  %21 = add i32 %20, 1
  br label %loop

loop:                                             ; preds = %loop, %entry
  %22 = phi i32 [ 0, %entry ], [ %28, %loop ]
  %23 = phi ptr [ %19, %entry ], [ %27, %loop ]
  %24 = phi i32 [ %4, %entry ], [ %26, %loop ]
  %25 = load i32, ptr %23, align 1
  %26 = ashr exact i32 %25, 7
  %27 = getelementptr nusw nuw i32, ptr %23, i64 1
  %28 = add nuw i32 %22, 1
  %29 = icmp ult i32 %28, %21
  br i1 %29, label %loop, label %after

after:                                            ; preds = %loop
  %30 = getelementptr nusw i32, ptr %19, i64 1
  store i32 %4, ptr %30, align 1
  %31 = getelementptr inbounds i8, ptr addrspace(3) %2, i32 5
  %32 = load i32, ptr addrspace(3) %31, align 1
  %33 = getelementptr i32, ptr %19, i64 3
  %34 = load i32, ptr %33, align 1
  %35 = getelementptr inbounds nuw i8, ptr %19, i64 56
  store i32 -1658285486, ptr %35, align 1
  %36 = addrspacecast ptr %19 to ptr addrspace(3)
  %37 = addrspacecast ptr addrspace(3) %5 to ptr
  %38 = icmp ule i32 %32, 1
  %39 = select i1 %38, ptr %37, ptr null
  %40 = icmp ne ptr %39, null
  %41 = shl nsw i32 %34, 9
  %42 = getelementptr nusw nuw i8, ptr addrspace(3) %36, i32 1
  store i32 %41, ptr addrspace(3) %42, align 1
  %43 = getelementptr inbounds nuw i8, ptr addrspace(3) %36, i32 2
  %44 = load i32, ptr addrspace(3) %43, align 1
  %45 = insertvalue { i32, i1, i32, i1 } poison, i32 %44, 0
  %46 = insertvalue { i32, i1, i32, i1 } %45, i1 %40, 1
  %47 = insertvalue { i32, i1, i32, i1 } %46, i32 %24, 2
  %48 = insertvalue { i32, i1, i32, i1 } %47, i1 %14, 3
  ret { i32, i1, i32, i1 } %48
}

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!dissent.case = !{!0, !1, !2, !3, !4, !5}
!dissent.inputs = !{!6}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"addrspace"}
!2 = !{!"llc-flags", !"-O0"}
!3 = !{!"mcpu", !"gfx900"}
!4 = !{!"passes", !"infer-address-spaces"}
!5 = !{!"seed", !"13829318993216"}
!6 = !{!"f36", !7, !10}
!7 = !{i32 2, !8, !9, i8 2, i32 2, !9}
!8 = !{i64 0, i64 0}
!9 = !{i64 1, i64 0}
!10 = !{!11, !12}
!11 = !{!"01000000fefffffffefffffffeffffff030000000300000001000000010000000b000000030000000b000000feffffff010000000b0000000000000001000000000000000b000000feffffff000000000100000001000000000000000300000003000000010000000b000000030000000b0000000100000001000000000000000100000001000000fefffffffeffffff0b000000010000000b0000000000000001000000010000000b0000000b000000010000000b000000010000000b000000"}
!12 = !{!"00000000050000000100000001000000000000000000000006000000010000000000000000000000010000000100000002000000060000000500000000000000"}
