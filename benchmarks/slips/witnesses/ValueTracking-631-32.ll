; RUN: opt -passes=instcombine
@g = global i8 0
define i1 @f(ptr %q, i1 %c) {
  %p = select i1 %c, ptr @g, ptr %q
  %k = icmp eq ptr %p, @g
  call void @llvm.assume(i1 %k)
  %r = icmp eq ptr %p, null
  ret i1 %r
}
declare void @llvm.assume(i1)
