; RUN: opt -passes=instcombine
define i1 @f(i8 %x, i8 %y, i8 %z, i8 %w) {
  %a = icmp eq i8 %x, -1
  %b = icmp eq i8 %y, 5
  %r = and i1 %a, %b
  ret i1 %r
}
