; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/59836
; test: Transforms/InstCombine/overflow-mul.ll mul_may_overflow mul_known_nuw

define i1 @f(i8 %a, i8 %b) {
  %wa = zext i8 %a to i10
  %wb = zext i8 %b to i10
  %product = mul i10 %wa, %wb
  %r = icmp ugt i10 %product, 255
  ret i1 %r
}
