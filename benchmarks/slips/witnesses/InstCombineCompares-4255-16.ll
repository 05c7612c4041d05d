; RUN: opt -passes=instcombine
define i1 @f(i8 %x, i8 %y, i8 %z, i8 %w) {
  %m = lshr i8 -1, %y
  %u = call i8 @llvm.umax.i8(i8 %m, i8 %z)
  %a = and i8 %u, %x
  %r = icmp eq i8 %a, %x
  ret i1 %r
}
