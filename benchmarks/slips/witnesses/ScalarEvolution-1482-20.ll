; RUN: opt -passes=indvars
define i1 @f(i8 %a) {
entry:
  br label %l
l:
  %i = phi i8 [4, %entry], [%n, %b]
  %j = add i8 %i, 2
  %z = zext i8 %j to i32
  %r = icmp ugt i32 %z, 3
  %x = xor i8 %i, %a
  %k = icmp eq i8 %x, 0
  br i1 %k, label %e, label %b
b:
  %n = add nuw i8 %i, 50
  br label %l
e:
  ret i1 %r
}
