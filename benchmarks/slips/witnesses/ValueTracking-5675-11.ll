; RUN: opt -passes=instsimplify
define i1 @f(float nofpclass(nan inf) %x, float nofpclass(nan) %y) {
  %m = frem float %x, %y
  %r = fcmp uno float %m, 0.0
  ret i1 %r
}
