; RUN: opt -passes=instcombine
define i8 @f(i8 %a, i8 %b, i8 %c, i8 %d) {
  %s = shl i8 3, %b
  %t = add i8 %s, 1
  %r = mul i8 %t, %a
  ret i8 %r
}
