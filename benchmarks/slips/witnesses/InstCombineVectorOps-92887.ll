; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/92887
; test: Transforms/InstCombine/vec_shuffle.ll pr92887

define <2 x i8> @f(i8 %a) {
  %one = insertelement <2 x i8> poison, i8 %a, i64 1
  %r = shufflevector <2 x i8> %one, <2 x i8> <i8 undef, i8 poison>, <2 x i32> <i32 1, i32 2>
  %m = and <2 x i8> %r, <i8 7, i8 1>
  ret <2 x i8> %m
}
