; ninf makes the call's result poison, and not its argument, which may so be noundef.
; RUN: dissent check %s --passes=attributor
define internal float @twice(float %x) {
  %sum = fadd float %x, %x
  ret float %sum
}

define float @f(float noundef %x) {
  %r = call ninf float @twice(float %x)
  ret float %r
}
