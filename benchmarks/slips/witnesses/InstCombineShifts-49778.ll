; RUN: opt -passes=instcombine
; fix: https://llvm.org/PR49778
; test: Transforms/InstCombine/redundant-left-shift-input-masking-pr49778.ll

define i16 @f(i16 %v, i1 %b) {
  %n = zext i1 %b to i16
  %high = shl i16 -1, %n
  %low = xor i16 %high, -1
  %kept = and i16 %low, %v
  %r = shl i16 %kept, %n
  ret i16 %r
}
