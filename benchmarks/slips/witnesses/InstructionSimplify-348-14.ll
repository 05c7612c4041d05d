; RUN: opt -passes=instsimplify
define i8 @f(i8 %a, i8 %b) {
  %x = add i8 %a, %b
  %r = xor i8 %x, %a
  ret i8 %r
}
