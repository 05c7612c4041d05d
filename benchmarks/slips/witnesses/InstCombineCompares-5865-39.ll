; RUN: opt -passes=instcombine
define i1 @f(i32 %x) {
  %a = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  %t = trunc i32 %a to i5
  %r = icmp ugt i5 %t, 5
  ret i1 %r
}
