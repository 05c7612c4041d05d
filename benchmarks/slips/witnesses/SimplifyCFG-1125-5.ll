; RUN: opt -passes=simplifycfg
define i8 @f(i1 %c, ptr dereferenceable(1) %p, ptr %q) {
entry:
  br i1 %c, label %t, label %e
t:
  %a = load i8, ptr %p, !range !0, !noundef !1
  %d = icmp eq i8 %a, 3
  br i1 %d, label %s, label %e
s:
  store i8 1, ptr %q
  br label %e
e:
  ret i8 0
}
!0 = !{i8 0, i8 10}
!1 = !{}
