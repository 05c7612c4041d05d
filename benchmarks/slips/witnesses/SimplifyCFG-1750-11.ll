; RUN: opt -passes=simplifycfg<hoist-common-insts>
define i8 @f(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %t, label %e
t:
  %a = load i8, ptr %p, !range !0
  store i8 1, ptr %q
  ret i8 %a
e:
  %b = load i8, ptr %p
  %r = add i8 %b, 1
  ret i8 %r
}
!0 = !{i8 0, i8 10}
