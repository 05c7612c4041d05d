; RUN: opt -passes=constraint-elimination
define i1 @f(i8 %x, i8 %y) {
entry:
  %a = and i8 %y, 127
  %c = icmp ugt i8 %x, %a
  br i1 %c, label %t, label %e
t:
  %r = icmp sgt i8 %x, %a
  ret i1 %r
e:
  ret i1 false
}
