; RUN: opt -passes=instcombine
define i8 @f(i8 %x, i8 %y, ptr %p) {
  %a = shl i8 1, %x
  %m = add i8 %a, -1
  store i8 %a, ptr %p
  %b = shl i8 1, %y
  %r = or i8 %m, %b
  ret i8 %r
}
