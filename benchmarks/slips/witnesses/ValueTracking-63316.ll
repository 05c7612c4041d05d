; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/63316
; test: Transforms/InstSimplify/known-never-nan.ll issue63316 issue63316_commute
; test: Transforms/Attributor/nofpclass-nan-fmul.ll ret_fmul_ieee_nonan_nozero__nonan_noinf ret_fmul_ieee_nonan_noinf__nonan_nozero ret_fmul_ieee_nozero_nonan__noinf_nonan ret_fmul_ieee_noinf_nonan__nozero_nonan ret_fmul_ieee_nozero_nonan_noinf__nonan ret_fmul_ieee_nonan__nozero_nonan_noinf

define i1 @f(i8 %n) {
  %real = uitofp i8 %n to double
  %huge = fmul double %real, 0xFFF0000000000000
  %r = fcmp ord double %huge, 0.0
  ret i1 %r
}
