; RUN: opt -passes=simplifycfg<hoist-common-insts>
define i32 @f(i1 %c, i32 %x, i32 %y, ptr %p, ptr %q) {
entry:
  br i1 %c, label %t, label %e
t:
  %a = add nsw i32 %x, %y
  br label %m
e:
  %b = add i32 %x, %y
  br label %m
m:
  %r = phi i32 [%a, %t], [%b, %e]
  ret i32 %r
}
