; RUN: opt -passes=constraint-elimination
; fix: https://github.com/llvm/llvm-project/issues/76713
; test: Transforms/ConstraintElimination/sub-nuw.ll pr76713 sub_nuw_chained_positive_constants sub_nuw_chained_negative_constants

define i1 @f(i8 %v) {
  %excess = sub nuw i8 %v, 200
  %r = icmp ugt i8 %excess, %v
  ret i1 %r
}
