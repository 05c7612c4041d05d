target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@g0 = internal constant [8 x i64] [i64 -7580161057517250432, i64 -7580161057517250432, i64 8, i64 5433291508096150592, i64 5433291508096150592, i64 125, i64 -125, i64 7580161057517250431], align 16

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memmove.p0.p0.i32(ptr writeonly captures(none), ptr readonly captures(none), i32, i1 immarg) #0

define i64 @f1(i64 %0, ptr noalias noundef align 16 dereferenceable(128) %1, i64 noundef %2) {
entry:
  %3 = getelementptr nusw i8, ptr %1, i64 56
  %4 = getelementptr i8, ptr %1, i64 16
  %5 = and i64 %2, 3
  %6 = add i64 %5, 1
  br label %loop

loop:                                             ; preds = %loop, %entry
  %7 = phi i64 [ 0, %entry ], [ %15, %loop ]
  %8 = sub i64 3, %7
  %9 = getelementptr nusw i64, ptr %4, i64 %8
  %10 = load i64, ptr %9, align 1
  %11 = getelementptr inbounds i64, ptr %3, i64 %8
  store i64 %10, ptr %11, align 8
  %12 = load i64, ptr %1, align 16
  %13 = icmp eq i64 %12, %7
  %14 = select i1 %13, i64 %0, i64 %12
  store i64 %14, ptr %1, align 16
  %15 = add i64 %7, 1
  %16 = icmp ult i64 %15, %6
  br i1 %16, label %loop, label %after

after:                                            ; preds = %loop
  %17 = getelementptr inbounds i8, ptr %1, i64 8
  %18 = load i64, ptr %17, align 8
  %19 = and i64 %2, %0
  store i64 %19, ptr %17, align 8
  call void @llvm.memmove.p0.p0.i32(ptr align 16 %1, ptr align 16 %1, i32 32, i1 false)
  ret i64 %18
}

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }

!dissent.case = !{!0, !1, !2, !3, !4}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"memory"}
!2 = !{!"llc-flags", !"-O2"}
!3 = !{!"passes", !"verify"}
!4 = !{!"seed", !"0"}
