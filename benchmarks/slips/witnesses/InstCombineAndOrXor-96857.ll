; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/96857
; test: Transforms/InstCombine/xor.ll PR96857_xor_with_noundef PR96857_xor_without_noundef

define i8 @f(i8 %mask, i8 noundef %a, i8 noundef %b) {
  %inverse = xor i8 %mask, -1
  %left = and i8 %inverse, %a
  %right = and i8 %mask, %b
  %r = xor i8 %left, %right
  ret i8 %r
}
