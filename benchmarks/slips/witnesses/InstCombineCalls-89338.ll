; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/89338
; test: Transforms/InstCombine/fsh.ll fshr_vec_zero_elem

define <3 x i8> @f(<3 x i8> %high, <3 x i8> %low) {
  %r = call <3 x i8> @llvm.fshr.v3i8(<3 x i8> %high, <3 x i8> %low, <3 x i8> <i8 0, i8 5, i8 3>)
  ret <3 x i8> %r
}
