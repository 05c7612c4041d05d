; RUN: llc -O2
define i32 @f(i32 %x, i32 %y) {
  %m = xor i32 %x, 21
  %r = sub i32 %y, %m
  ret i32 %r
}
