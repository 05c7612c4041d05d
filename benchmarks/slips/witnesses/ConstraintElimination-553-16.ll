; RUN: opt -passes=constraint-elimination
define i1 @f(i8 %x) {
entry:
  %m = sext i8 %x to i32
  %c = icmp ult i8 %x, 200
  br i1 %c, label %t, label %e
t:
  %r = icmp ult i32 %m, 300
  ret i1 %r
e:
  ret i1 false
}
