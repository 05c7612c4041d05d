; RUN: opt -passes=instsimplify
define i1 @f(i8 %x, i8 %y, i8 %z) {
  %o = or i8 %z, 3
  %a = icmp slt i8 %x, %y
  %b = icmp slt i8 %x, %o
  %r = and i1 %a, %b
  ret i1 %r
}
