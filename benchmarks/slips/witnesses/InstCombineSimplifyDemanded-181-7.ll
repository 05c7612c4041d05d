; RUN: opt -passes=instcombine
define i8 @f(i8 %x, i8 %y) {
  %a = and i8 %x, 63
  %b = and i8 %y, 63
  %s = add nsw i8 %a, %b
  %r = and i8 %s, 15
  ret i8 %r
}
