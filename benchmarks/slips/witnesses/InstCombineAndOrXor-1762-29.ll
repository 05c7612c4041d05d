; RUN: opt -passes=instcombine
define i8 @f(i8 %x, i8 %y, i8 %z) {
  %a = lshr i8 %x, 7
  %c = icmp ult i8 %y, %z
  %s = sext i1 %c to i8
  %r = xor i8 %a, %s
  ret i8 %r
}
