; RUN: opt -passes=constraint-elimination
; fix: https://github.com/llvm/llvm-project/issues/105785
; test: Transforms/ConstraintElimination/pr105785.ll

define i8 @f(i8 %a, i8 %b) {
entry:
  %below = icmp ult i8 %a, %b
  br i1 %below, label %order, label %other

order:
  %r = call i8 @llvm.scmp.i8.i8(i8 %a, i8 %b)
  ret i8 %r

other:
  ret i8 5
}
