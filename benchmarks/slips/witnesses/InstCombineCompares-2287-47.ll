; RUN: opt -passes=instcombine
define i1 @f(i8 %x, i8 %y, i8 %z, i8 %w) {
  %s = shl nuw i8 %x, %y
  %r = icmp slt i8 %s, -3
  ret i1 %r
}
