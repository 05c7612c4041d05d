; RUN: opt -passes=instsimplify
define i8 @f(i8 %x, i8 %y, i8 %z) {
  %n = xor i8 %y, -1
  %a = or i8 %x, %n
  %b = or i8 %z, %y
  %r = and i8 %a, %b
  ret i8 %r
}
