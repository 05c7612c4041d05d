; RUN: llc -O2
target triple = "aarch64-unknown-linux-gnu"
define float @f(float %x, float %y) {
  %c = fcmp olt float %x, %y
  %r = select nsz i1 %c, float %x, float %y
  ret float %r
}
