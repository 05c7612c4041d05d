; RUN: opt -passes=instcombine
define i1 @f(i8 %x, i8 %y, i8 %z, i8 %w) {
  %o = or i8 %z, 1
  %a = mul i8 %o, %x
  %b = mul i8 %y, %w
  %r = icmp eq i8 %a, %b
  ret i1 %r
}
