; RUN: opt -passes=simplifycfg
define void @f(i1 %c, ptr %p) {
entry:
  br i1 %c, label %t, label %m
t:
  store i32 1, ptr %p
  br label %m
m:
  %q = phi ptr [null, %t], [%p, %entry]
  call void @g()
  store i32 2, ptr %q
  ret void
}
declare void @g()
