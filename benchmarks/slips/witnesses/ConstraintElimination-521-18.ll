; RUN: opt -passes=constraint-elimination
define i1 @f(i8 %x, i8 %y) {
entry:
  %c = icmp sgt i8 %x, %y
  br i1 %c, label %t, label %e
t:
  %a = add i8 %x, 100
  %r = icmp sgt i8 %a, %y
  ret i1 %r
e:
  ret i1 false
}
