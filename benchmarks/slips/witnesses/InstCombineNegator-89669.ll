; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/89669
; test: Transforms/InstCombine/sub-of-negatible.ll negate_select_of_negation_poison

define <2 x i8> @f(<2 x i1> %c, <2 x i8> %v, <2 x i8> %w) {
  %minus = sub <2 x i8> <i8 0, i8 poison>, %v
  %either = select <2 x i1> %c, <2 x i8> %v, <2 x i8> %minus
  %r = sub <2 x i8> %w, %either
  ret <2 x i8> %r
}
