; RUN: opt -passes=constraint-elimination
; fix: https://github.com/llvm/llvm-project/issues/78621
; test: Transforms/ConstraintElimination/umin-result-may-be-poison.ll

define i8 @f(i8 %x) {
  %doubled = shl nuw nsw i8 %x, 2
  %capped = call i8 @llvm.umin.i8(i8 %doubled, i8 40)
  %negative = icmp slt i8 %x, 0
  %r = select i1 %negative, i8 7, i8 %capped
  ret i8 %r
}
