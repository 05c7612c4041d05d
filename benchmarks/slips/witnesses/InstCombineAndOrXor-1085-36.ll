; RUN: opt -passes=instcombine
define i1 @f(i8 %x, i8 %y, i8 %z, ptr %p) {
  %b = or i8 %y, 1
  %s = add i8 %x, %b
  store i8 %s, ptr %p
  %c = icmp ne i8 %s, 0
  %d = icmp ult i8 %z, %x
  %r = and i1 %c, %d
  ret i1 %r
}
