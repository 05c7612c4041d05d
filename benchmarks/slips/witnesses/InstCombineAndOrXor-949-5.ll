; RUN: opt -passes=instcombine
define i1 @f(i8 %x) {
  %p = call range(i8 1, 9) i8 @llvm.ctpop.i8(i8 %x)
  %c = icmp ne i8 %x, 0
  %d = icmp ult i8 %p, 2
  %r = select i1 %c, i1 %d, i1 false
  ret i1 %r
}
declare i8 @llvm.ctpop.i8(i8)
