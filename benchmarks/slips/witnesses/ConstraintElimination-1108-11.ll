; RUN: opt -passes=constraint-elimination
define i1 @f(i8 %x, i8 %y, i8 %z, ptr %p) {
  %s = sub nuw i8 %x, %y
  %m = call i8 @llvm.umin.i8(i8 %s, i8 %z)
  store i8 %m, ptr %p
  %r = icmp uge i8 %x, %y
  ret i1 %r
}
