; RUN: opt -passes=indvars
define void @f(i8 %s, i8 %a, i8 %b, ptr %p) {
entry:
  br i1 true, label %h, label %e
h:
  %i = phi i8 [%s, %entry], [%n, %l]
  %j = phi i8 [0, %entry], [%j1, %l]
  %c = icmp slt i8 %i, %a
  br i1 %c, label %t, label %l
t:
  %r = icmp ult i8 %i, %a
  %z = zext i1 %r to i8
  %q = getelementptr i8, ptr %p, i8 %j
  store i8 %z, ptr %q
  br label %l
l:
  %n = add i8 %i, 1
  %j1 = add i8 %j, 1
  %k = icmp ult i8 %j1, 3
  br i1 %k, label %h, label %e
e:
  ret void
}
