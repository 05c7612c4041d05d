; RUN: opt -passes=instcombine
define i8 @f(i8 %x, i8 %y, i8 %z) {
  %n = sub i8 0, %x
  %p = and i8 %x, %n
  %m = mul i8 %p, %y
  %r = urem i8 %z, %m
  ret i8 %r
}
