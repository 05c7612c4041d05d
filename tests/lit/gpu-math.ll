; A GPU has no C library to call for what it cannot compute, which is no crash of LLVM's.
; RUN: exits 125 dissent check --passes=verify --llc-flags=-O2 --mcpu=gfx900 %s | grep 'no library for a math function'
target triple = "amdgcn-amd-amdhsa"

define double @f(double %x, double %y) {
  %r = call double @llvm.pow.f64(double %x, double %y)
  ret double %r
}
