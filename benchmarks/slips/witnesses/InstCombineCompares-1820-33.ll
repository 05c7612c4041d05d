; RUN: opt -passes=instcombine
define i1 @f(i8 %x, i8 %y, i8 %z, i8 %w) {
  %s = lshr i8 %x, %y
  %o = or i8 %s, %x
  %a = and i8 %o, 40
  %r = icmp eq i8 %a, 0
  ret i1 %r
}
