; RUN: opt -passes=instcombine
define i8 @f(i8 %x) {
  %s = lshr i8 45, %x
  %r = and i8 %s, 1
  ret i8 %r
}
