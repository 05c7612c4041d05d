; RUN: llc -O2
define float @f(float %x, float %y) {
  %m = fmul float %x, %y
  %r = fsub reassoc nsz float %x, %m
  ret float %r
}
