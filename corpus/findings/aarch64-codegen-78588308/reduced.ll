target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define internal preserve_nonecc <3 x i32> @h2(ptr %a0, ptr byval({ float, float }) %a1, ptr %a2) {
entry:
  ret <3 x i32> zeroinitializer
}

define void @f() {
entry:
  %v0 = call preserve_nonecc <3 x i32> @h2(ptr null, ptr byval({ float, float }) null, ptr null)
  ret void
}

!dissent.case = !{!0, !1, !2, !3}
!dissent.inputs = !{!4, !4, !4, !4, !4, !4, !4, !4, !4, !4, !4, !4, !4, !4, !4, !4}

!0 = !{!"format", !"1"}
!1 = !{!"generator", !"calls"}
!2 = !{!"passes", !"verify"}
!3 = !{!"seed", !"169140063417518"}
!4 = !{!"f", !5, !5}
!5 = !{}
