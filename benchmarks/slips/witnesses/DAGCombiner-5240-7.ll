; RUN: llc -mcpu=x86-64-v3
define <16 x i16> @f(<16 x i8> %x, <16 x i8> %y) {
  %a = sext <16 x i8> %x to <16 x i16>
  %b = sext <16 x i8> %y to <16 x i16>
  %o = or <16 x i16> %a, %b
  %e = xor <16 x i16> %a, %b
  %s = lshr <16 x i16> %e, splat (i16 1)
  %r = sub <16 x i16> %o, %s
  ret <16 x i16> %r
}
