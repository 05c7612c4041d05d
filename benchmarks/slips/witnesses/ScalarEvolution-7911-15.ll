; RUN: opt -passes=indvars
define void @f(i8 %x, ptr %p) {
entry:
  br label %l
l:
  %i = phi i8 [0, %entry], [%n, %l]
  %s = shl i8 %i, 6
  %c = icmp slt i8 %s, 0
  %z = zext i1 %c to i8
  store i8 %z, ptr %p
  %n = add nuw nsw i8 %i, 1
  %k = icmp ult i8 %n, 3
  br i1 %k, label %l, label %e
e:
  ret void
}
