; RUN: opt -passes=indvars
define void @f(i1 %c) {
entry:
  %s = select i1 %c, i8 127, i8 3
  br label %h
h:
  %x = phi i8 [%s, %entry], [%x1, %o]
  %d = phi i1 [true, %entry], [false, %o]
  %a = add i8 %x, 1
  %r = icmp slt i8 %x, %a
  call void @g(i1 %r)
  br label %l
l:
  %j = phi i8 [0, %h], [%j1, %l]
  %b = add nsw i8 %x, 1
  %j1 = add i8 %j, 1
  %k = icmp slt i8 %j1, %b
  br i1 %k, label %l, label %o
o:
  %x1 = xor i8 %x, 5
  br i1 %d, label %h, label %e
e:
  ret void
}
declare void @g(i1)
