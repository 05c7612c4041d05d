; RUN: opt -passes=instsimplify
define i1 @f(i8 %a, i8 %b) {
  %d = sub i8 %a, %b
  %z = icmp eq i8 %d, 0
  %u = icmp ult i8 %a, %b
  %r = or i1 %z, %u
  ret i1 %r
}
