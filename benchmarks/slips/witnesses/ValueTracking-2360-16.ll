; RUN: opt -passes=instcombine
define i8 @f(i8 %x, i8 %y, i8 %z) {
  %p = shl i8 1, %x
  %m = call i8 @llvm.umax.i8(i8 %p, i8 %y)
  %r = urem i8 %z, %m
  ret i8 %r
}
