; RUN: opt -passes=instsimplify
define i1 @f(i8 %x) {
  %r = icmp eq i8 %x, 0
  ret i1 %r
}
