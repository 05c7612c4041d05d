; RUN: llc -O2
define <4 x i32> @f(<4 x i16> %x) {
  %a = shl <4 x i16> %x, <i16 1, i16 15, i16 2, i16 14>
  %e = zext <4 x i16> %a to <4 x i32>
  %r = shl <4 x i32> %e, <i32 16, i32 20, i32 17, i32 25>
  ret <4 x i32> %r
}
