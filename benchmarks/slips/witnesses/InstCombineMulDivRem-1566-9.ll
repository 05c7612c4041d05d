; RUN: opt -passes=instcombine
define i8 @f(i8 %x, i8 %y) {
  %m = mul nuw i8 %x, %y
  %s = lshr exact i8 %m, 1
  %r = udiv i8 %s, %x
  ret i8 %r
}
