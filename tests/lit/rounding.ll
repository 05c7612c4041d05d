; The reference follows the rounding mode, and only where the source heeds it.
;
; RUN: dissent check %s --passes=verify --func '^(thirds|halves)$' | FileCheck %s --check-prefix=RIGHT
; RIGHT: @thirds: agree
; RIGHT: @halves: agree
; RUN: exits 1 dissent compare %s --src-fn thirds --tgt-fn merged | grep 'wrong value'
; RUN: exits 125 dissent check %s --passes=verify --func '^careless$' | grep 'set.rounding is not modelled'
; RUN: exits 125 dissent check %s --passes=verify --func '^forgetful$' | grep 'returns with another rounding mode'

define i1 @thirds(i8 %x) strictfp {
  %f = call float @llvm.experimental.constrained.uitofp.f32.i8(i8 %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  call void @llvm.set.rounding(i32 2) strictfp
  %up = call float @llvm.experimental.constrained.fdiv.f32(float %f, float 3.0, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  call void @llvm.set.rounding(i32 3) strictfp
  %down = call float @llvm.experimental.constrained.fdiv.f32(float %f, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  call void @llvm.set.rounding(i32 1) strictfp
  %r = call i1 @llvm.experimental.constrained.fcmp.f32(float %up, float %down, metadata !"oeq", metadata !"fpexcept.ignore") strictfp
  ret i1 %r
}

define i1 @merged(i8 %x) strictfp {
  ret i1 true
}

define { double, double } @halves(double %x, i32 %any) strictfp {
  %mode = and i32 %any, 3
  call void @llvm.set.rounding(i32 %mode) strictfp
  %root = call double @llvm.experimental.constrained.sqrt.f64(double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %whole = call double @llvm.experimental.constrained.rint.f64(double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @llvm.set.rounding(i32 1) strictfp
  %a = insertvalue { double, double } poison, double %root, 0
  %b = insertvalue { double, double } %a, double %whole, 1
  ret { double, double } %b
}

define float @careless(float %x) {
  call void @llvm.set.rounding(i32 0)
  %r = fdiv float %x, 3.0
  call void @llvm.set.rounding(i32 1)
  ret float %r
}

define void @forgetful() strictfp {
  call void @llvm.set.rounding(i32 0) strictfp
  ret void
}
