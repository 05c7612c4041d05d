; RUN: opt -passes=instcombine
define i1 @f(i32 %x, ptr %p) {
  %s = lshr i32 %x, 3
  %t = trunc i32 %s to i8
  store i8 %t, ptr %p
  %r = icmp eq i8 %t, 0
  ret i1 %r
}
