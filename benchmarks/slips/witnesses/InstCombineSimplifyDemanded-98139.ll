; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/98139
; test: Transforms/InstCombine/pr98139.ll

define i8 @f(i8 noundef %a, i8 %b, i8 %c) {
  %low = and i8 %a, 7
  %other = icmp ne i8 %low, 7
  %busy = icmp ugt i8 %c, 20
  %either = or i1 %other, %busy
  %s = select i1 %either, i8 %b, i8 7
  %sum = add i8 %s, %c
  %r = and i8 %sum, 7
  ret i8 %r
}
