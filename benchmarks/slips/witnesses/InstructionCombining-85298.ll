; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/pull/85298
; test: Transforms/InstCombine/binop-itofp.ll missed_nonzero_check_on_constant_for_si_fmul missed_nonzero_check_on_constant_for_si_fmul_vec nonzero_check_on_constant_for_si_fmul_vec_w_poison nonzero_check_on_constant_for_si_fmul_nz_vec_w_poison negzero_check_on_constant_for_si_fmul nonzero_check_on_constant_for_si_fmul_negz_vec_w_poison

define float @f(i8 %v) {
  %odd = or i8 %v, 1
  %real = sitofp i8 %odd to float
  %r = fmul float %real, 0.0
  ret float %r
}
