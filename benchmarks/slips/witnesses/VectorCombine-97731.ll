; RUN: opt -passes=vector-combine
; fix: https://github.com/llvm/llvm-project/pull/97731
; test: Transforms/VectorCombine/AArch64/shuffletoidentity.ll bitcast_srcty_mismatch

define <4 x i32> @f(<4 x float> %x, <8 x i16> %y) {
  %left = bitcast <4 x float> %x to <4 x i32>
  %halves = shufflevector <8 x i16> %y, <8 x i16> poison, <8 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 7, i32 6, i32 5, i32 4>
  %right = bitcast <8 x i16> %halves to <4 x i32>
  %r = shufflevector <4 x i32> %left, <4 x i32> %right, <4 x i32> <i32 0, i32 1, i32 6, i32 7>
  ret <4 x i32> %r
}
