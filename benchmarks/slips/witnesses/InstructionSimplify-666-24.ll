; RUN: opt -passes=instsimplify
define i8 @f(i8 %a, i8 %b) {
  %x = xor i8 %a, -1
  %r = add i8 %x, %b
  ret i8 %r
}
