; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/63327
; test: Transforms/InstCombine/ispow2.ll is_pow2_fail_pr63327

define i1 @f(i8 %v) {
  %less = add i8 %v, -1
  %rest = and i8 %less, %v
  %r = icmp slt i8 %rest, 0
  ret i1 %r
}
