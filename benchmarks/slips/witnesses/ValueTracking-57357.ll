; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/57357
; test: Transforms/InstCombine/minmax-fp.ll not_maxnum t7 fmin_fmin_zero_mismatch fmax_fmax_zero_mismatch

define double @f(double %x) {
  %positive = fcmp ogt double %x, 0.0
  %r = select i1 %positive, double -0.0, double %x
  ret double %r
}
