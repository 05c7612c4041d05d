; RUN: opt -passes=indvars
define void @f(i8 %s, i8 %a, i8 %b, ptr %p) {
entry:
  br label %h
h:
  %i = phi i8 [%s, %entry], [%n, %l]
  %j = phi i8 [0, %entry], [%j1, %l]
  %c = icmp ugt i8 %i, %a
  br i1 %c, label %l, label %e
l:
  %r = icmp ugt i8 %i, %b
  %z = zext i1 %r to i8
  store i8 %z, ptr %p
  %n = add i8 %i, 3
  %j1 = add i8 %j, 1
  %k = icmp eq i8 %j, 2
  br i1 %k, label %e, label %h
e:
  ret void
}
