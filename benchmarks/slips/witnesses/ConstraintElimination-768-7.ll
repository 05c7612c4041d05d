; RUN: opt -passes=constraint-elimination
define i1 @f(i8 %x, i8 %y) {
entry:
  %a = and i8 %x, 127
  %c = icmp ult i8 %a, %y
  br i1 %c, label %t, label %e
t:
  %r = icmp slt i8 %a, %y
  ret i1 %r
e:
  ret i1 false
}
