; RUN: opt -passes=loop-unroll -unroll-count=2 -unroll-allow-partial=true
define i8 @f(i8 %a)  {
entry:
  %u = urem i8 %a, 2
  %g = icmp ne i8 %u, 0
  br i1 %g, label %l, label %o
l:
  %i = phi i8 [0, %entry], [%n, %l]
  %j = phi i8 [0, %entry], [%j1, %l]
  %j1 = add i8 %j, 1
  %n = add i8 %i, 1
  %k = icmp ne i8 %n, %a
  br i1 %k, label %l, label %e
e:
  ret i8 %j1
o:
  ret i8 0
}
