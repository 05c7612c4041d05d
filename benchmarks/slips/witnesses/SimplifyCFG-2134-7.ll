; RUN: opt -passes=simplifycfg<sink-common-insts>
define i32 @f(i1 %c, i32 %x, i32 %y, ptr %p, ptr %q) {
entry:
  br i1 %c, label %t, label %e
t:
  store i32 1, ptr %q
  %a = load i32, ptr %p, !range !0
  br label %m
e:
  %b = load i32, ptr %p, !range !1
  br label %m
m:
  %r = phi i32 [%a, %t], [%b, %e]
  ret i32 %r
}
!0 = !{i32 0, i32 10}
!1 = !{i32 20, i32 30}
