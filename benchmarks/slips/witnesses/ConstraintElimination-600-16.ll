; RUN: opt -passes=constraint-elimination
define i1 @f(i8 %x) {
entry:
  %m = mul i8 %x, 3
  %c = icmp ugt i8 %x, 10
  br i1 %c, label %t, label %e
t:
  %r = icmp ugt i8 %m, 20
  ret i1 %r
e:
  ret i1 false
}
