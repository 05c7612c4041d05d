; RUN: llc -O2
define i32 @f(i32 %x) {
  %t = trunc i32 %x to i16
  %s = shl i16 %t, 5
  %r = zext i16 %s to i32
  ret i32 %r
}
