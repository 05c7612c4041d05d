target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-unknown-linux-gnueabihf"

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #0

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #1

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memmove.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) #1

define void @f15(i8 %0, ptr noundef align 8 dereferenceable(64) %1, ptr noundef align 4 dereferenceable(128) %2) {
entry:
  %3 = alloca [64 x i8], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %3, ptr align 8 %1, i64 64, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr align 16 %3, ptr align 16 %3, i64 64, i1 false)
  %4 = getelementptr inbounds i8, ptr %3, i32 37
  call void @llvm.memset.p0.i64(ptr nonnull align 1 dereferenceable(27) %4, i8 -128, i64 5, i1 false)
  call void @llvm.memset.p0.i64(ptr align 16 dereferenceable(64) %3, i8 %0, i64 64, i1 false)
  %5 = getelementptr nusw i8, ptr %3, i32 2
  store i8 -128, ptr %5, align 2
  %6 = getelementptr nuw i8, ptr %3, i32 1
  call void @llvm.memset.p0.i64(ptr align 1 dereferenceable(63) %6, i8 0, i64 59, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %2, ptr align 16 %3, i64 64, i1 false)
  ret void
}

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }

!dissent.case = !{!0, !1, !2, !3, !4, !5}
!dissent.inputs = !{!6}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"memory"}
!2 = !{!"llc-flags", !"-O2"}
!3 = !{!"mcpu", !"cortex-a15"}
!4 = !{!"passes", !"default<O3>"}
!5 = !{!"seed", !"40070781418041"}
!6 = !{!"f15", !7, !10}
!7 = !{i8 poison, !8, !9}
!8 = !{i64 0, i64 24}
!9 = !{i64 1, i64 16}
!10 = !{!11, !12}
!11 = !{!"01000000ffffff7ff8ffffff0000000001000000ffffffff01000000ffffffff000000007f00000051b9e94505000000f8ffffff7f000000000000007f00000005000000ffffff7f01000000050000000500000000000000"}
!12 = !{!"0900000000000000c0fffffff0ffffff00000000f0ffffff010000000f0000000f00000000000000c0ffffff09000000c0ffffff09000000010000000600000000000000c0ffffff00c0ffff090000000600000000c0fffff0ffffffc0ffffff00c0ffff00c0fffff0ffffff010000000100000000000000f0ffffff010000000000000000c0fffff0ffffff06000000"}
