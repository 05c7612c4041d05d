; RUN: opt -passes=simplifycfg -simplifycfg-merge-cond-stores-aggressively=true
define i32 @f(i1 %c, i1 %d, ptr %p) {
entry:
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  %l = load i32, ptr %p
  br label %b
b:
  %u = phi i32 [%l, %a], [0, %entry]
  br i1 %d, label %t, label %e
t:
  store i32 2, ptr %p
  br label %m
e:
  br label %m
m:
  %r = phi i32 [%u, %t], [5, %e]
  ret i32 %r
}
