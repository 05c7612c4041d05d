; RUN: llc -O2
define i32 @f(i32 %x) {
  %n = xor i32 %x, -1
  %s = mul i32 %n, 31
  %r = sub i32 9, %s
  ret i32 %r
}
