define <16 x i24> @f() {
  %a = bitcast <6 x i64> <i64 0, i64 3, i64 0, i64 -1, i64 16, i64 0> to <16 x i24>
  %b = trunc <16 x i24> %a to <16 x i8>
  %c = or <16 x i8> %b, splat (i8 1)
  %d = zext <16 x i8> %c to <16 x i24>
  ret <16 x i24> %d
}
