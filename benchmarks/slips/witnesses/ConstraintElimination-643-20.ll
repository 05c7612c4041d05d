; RUN: opt -passes=constraint-elimination
define i1 @f(i8 %x) {
entry:
  %c = icmp ult i8 %x, 4
  br i1 %c, label %t, label %e
t:
  %r = icmp ne i8 %x, 5
  ret i1 %r
e:
  ret i1 false
}
