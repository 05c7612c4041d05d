; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/58046
; test: Transforms/InstSimplify/floating-point-compare.ll pr58046
; test: Transforms/Attributor/nofpclass-fdiv.ll ret_fdiv_no_neg ret_fdiv_no_neg_rhs_no_nzero

define i1 @f(float %x) {
  %root = call float @llvm.sqrt.f32(float %x)
  %q = fdiv float 3.0, %root
  %r = fcmp olt float %q, -2.0
  ret i1 %r
}
