; RUN: opt -passes=simplifycfg
define void @f(i32 %x, ptr %p) {
entry:
  switch i32 %x, label %m [ i32 9, label %t i32 2, label %t i32 4, label %v ]
t:
  %d = icmp ult i32 %x, 5
  br i1 %d, label %u, label %m
u:
  store i32 2, ptr %p
  br label %m
v:
  store i32 7, ptr %p
  br label %m
m:
  ret void
}
