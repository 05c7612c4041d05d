; RUN: llc -O2
define <4 x float> @f(<4 x float> %x, <4 x float> %y) {
  %a = shufflevector <4 x float> %x, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 poison>
  %b = shufflevector <4 x float> %y, <4 x float> poison, <4 x i32> zeroinitializer
  %s = fadd <4 x float> %a, %b
  ret <4 x float> %s
}
