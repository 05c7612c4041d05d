; RUN: opt -passes=indvars
define i8 @f(i8 %a, i8 %b, i1 %d) {
entry:
  %c = icmp sgt i8 %a, %b
  br i1 %c, label %x, label %y
x:
  br i1 %d, label %m, label %y
y:
  br label %m
m:
  %p = phi i8 [%a, %x], [%b, %y]
  %z = call i8 @llvm.smax.i8(i8 %a, i8 %b)
  %s = sub i8 %p, %z
  br label %l
l:
  %i = phi i8 [0, %m], [%n, %l]
  %v = phi i8 [%s, %m], [%w, %l]
  %w = add i8 %v, 2
  %n = add i8 %i, 1
  %k = icmp ult i8 %n, 3
  br i1 %k, label %l, label %e
e:
  ret i8 %w
}
