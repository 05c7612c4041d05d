; RUN: opt -passes=instcombine
define i8 @f(i8 %x, i8 %y) {
  %a = mul i8 %x, %x
  %b = ashr i8 %y, 1
  %r = add i8 %a, %b
  %s = add i8 %x, %b
  %t = xor i8 %r, %s
  ret i8 %t
}
