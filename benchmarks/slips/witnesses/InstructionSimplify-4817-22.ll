; RUN: opt -passes=instsimplify
define <2 x i8> @f(<2 x i8> %a, <2 x i8> %b) {
  %r = select <2 x i1> <i1 true, i1 false>, <2 x i8> %a, <2 x i8> %b
  ret <2 x i8> %r
}
