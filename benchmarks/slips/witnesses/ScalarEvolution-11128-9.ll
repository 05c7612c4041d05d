; RUN: opt -passes=indvars
define i1 @f(i8 %s, i8 %a, ptr %p) {
entry:
  %m = and i8 %a, 127
  br label %h
h:
  %i = phi i8 [%s, %entry], [%n, %l]
  %j = phi i8 [0, %entry], [%j1, %l]
  %c = icmp slt i8 %i, %m
  br i1 %c, label %t, label %e
t:
  %r = icmp ult i8 %i, %m
  %z = zext i1 %r to i8
  store i8 %z, ptr %p
  %k = icmp eq i8 %j, 1
  br i1 %k, label %e, label %l
l:
  %n = add nuw i8 %i, 120
  %j1 = add i8 %j, 1
  br label %h
e:
  ret i1 %c
}
