; RUN: opt -passes=indvars
define i8 @f(i8 %x) {
entry:
  %u = urem i8 %x, 8
  %m = mul i8 %u, 3
  %a = add i8 %m, %x
  %b = and i8 %x, -8
  %s = sub i8 %a, %b
  br label %l
l:
  %i = phi i8 [0, %entry], [%n, %l]
  %v = phi i8 [%s, %entry], [%w, %l]
  %w = add i8 %v, 2
  %n = add i8 %i, 1
  %k = icmp ult i8 %n, 3
  br i1 %k, label %l, label %e
e:
  ret i8 %w
}
