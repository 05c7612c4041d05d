; RUN: opt -passes=instcombine
define i8 @f(i8 %a, i8 %b, i8 %c, i8 %d) {
  %x = and i8 %a, %b
  %y = xor i8 %c, %b
  %r = xor i8 %x, %y
  ret i8 %r
}
