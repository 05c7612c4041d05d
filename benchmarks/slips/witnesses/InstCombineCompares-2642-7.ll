; RUN: opt -passes=instcombine
define i1 @f(i8 %x, i8 %y, i8 %z, i8 %w) {
  %s = srem i8 %x, 8
  %r = icmp sgt i8 %s, 3
  ret i1 %r
}
