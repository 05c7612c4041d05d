; RUN: opt -passes=instsimplify
define <2 x i1> @f(<2 x i8> %x) {
  %p = call <2 x i8> @llvm.ctpop.v2i8(<2 x i8> %x)
  %c = icmp eq <2 x i8> %p, <i8 3, i8 3>
  %d = icmp eq <2 x i8> %x, zeroinitializer
  %r = and <2 x i1> %c, %d
  ret <2 x i1> %r
}
declare <2 x i8> @llvm.ctpop.v2i8(<2 x i8>)
