; RUN: opt -passes=indvars -replexitval=always
define i8 @f(i8 %a) mustprogress {
entry:
  br i1 true, label %l, label %o
l:
  %i = phi i8 [0, %entry], [%n, %l]
  %j = phi i8 [0, %entry], [%j1, %l]
  %j1 = add i8 %j, 1
  %n = add i8 %i, 127
  %k = icmp ne i8 %i, %a
  br i1 %k, label %l, label %e
e:
  ret i8 %j1
o:
  ret i8 0
}
