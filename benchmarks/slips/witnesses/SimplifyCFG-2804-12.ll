; RUN: opt -passes=simplifycfg
define i8 @f(i1 %c, i1 %d, i8 %x, ptr %p, ptr %q) {
entry:
  br i1 %c, label %t, label %m
t:
  store i8 1, ptr %p
  %a = add i8 %x, 1
  br label %m
m:
  %r = phi i8 [%a, %t], [%x, %entry]
  ret i8 %r
}
