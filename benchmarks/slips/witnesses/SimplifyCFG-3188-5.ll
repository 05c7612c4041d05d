; RUN: opt -passes=simplifycfg
define i32 @f(i1 %c, i1 %d, ptr align 4 dereferenceable(4) %p) {
entry:
  br i1 %d, label %s, label %m
s:
  store volatile i8 0, ptr @g
  br i1 %c, label %t, label %m
t:
  %a = load i32, ptr %p, !range !0, !noundef !1
  br label %m
m:
  %r = phi i32 [%a, %t], [2, %s], [77, %entry]
  ret i32 %r
}
@g = global i8 0
!0 = !{i32 0, i32 10}
!1 = !{}
