; RUN: opt -passes=instsimplify
define <2 x i1> @f(<2 x i1> %c) {
  %n = xor <2 x i1> %c, <i1 true, i1 true>
  %s = select <2 x i1> %n, <2 x i8> zeroinitializer, <2 x i8> <i8 1, i8 2>
  %r = icmp eq <2 x i8> %s, <i8 1, i8 1>
  ret <2 x i1> %r
}
