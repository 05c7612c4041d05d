; RUN: opt -passes=indvars -replexitval=always
define i8 @f(i8 %a) {
entry:
  br label %l
l:
  %i = phi i8 [0, %entry], [%n, %l]
  %v = phi i8 [0, %entry], [%w, %l]
  %u = phi i8 [0, %entry], [%u1, %l]
  %x = xor i8 %i, %a
  %w = add i8 %v, %x
  %u1 = add i8 %u, 1
  %t = mul i8 %x, 3
  %r = sub i8 %w, %t
  %n = add i8 %i, 1
  %k = icmp ult i8 %n, 3
  br i1 %k, label %l, label %e
e:
  ret i8 %r
}
