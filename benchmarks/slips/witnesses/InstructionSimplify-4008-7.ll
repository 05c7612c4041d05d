; RUN: opt -passes=instsimplify
define i1 @f(i8 %x) {
  %a = add i8 %x, 5
  %r = icmp ult i8 %x, %a
  ret i1 %r
}
