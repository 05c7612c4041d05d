; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/89516
; test: Transforms/InstCombine/select-divrem.ll pr89516

define i16 @f(i16 %v, i16 %other, i16 %k) {
  %size = shl i16 1, %k
  %rest = srem i16 %v, %size
  %raised = add i16 %rest, %size
  %negative = icmp slt i16 %other, 0
  %r = select i1 %negative, i16 %raised, i16 %rest
  ret i16 %r
}
