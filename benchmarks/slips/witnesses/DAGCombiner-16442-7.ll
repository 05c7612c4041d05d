; RUN: llc -mcpu=x86-64-v3
define float @f(float %x, float %y) {
  %m = fadd contract float %x, 1.0
  %r = fmul contract float %m, %y
  ret float %r
}
