; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/97475
; test: Transforms/InstCombine/select-binop-cmp.ll vec_select_no_equivalence

define <2 x i8> @f(<2 x i8> %v, <2 x i8> %w) {
  %swapped = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  %three = icmp eq <2 x i8> %v, <i8 3, i8 3>
  %r = select <2 x i1> %three, <2 x i8> %swapped, <2 x i8> %w
  ret <2 x i8> %r
}
