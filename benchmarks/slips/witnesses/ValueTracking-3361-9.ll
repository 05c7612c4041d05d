; RUN: opt -passes=instsimplify
define i1 @f(i8 %x) {
  %y = add i8 %x, 1
  %a = mul nuw i8 %x, 3
  %b = mul nuw i8 %y, 2
  %r = icmp eq i8 %a, %b
  ret i1 %r
}
