; RUN: opt -passes=instcombine
define i1 @f(i8 %x, i8 %y, ptr %p) {
entry:
  br label %loop
loop:
  %n = phi i8 [ 3, %entry ], [ %m, %loop ]
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  %k = icmp eq i8 %n, 3
  %v = select i1 %k, i8 %x, i8 %y
  %a = shl i8 %x, %n
  store i8 %a, ptr %p
  %b = lshr i8 %a, %n
  %r = icmp eq i8 %b, %v
  %l = and i8 %y, 1
  %m = or i8 %l, 3
  %j = add i8 %i, 1
  %e = icmp eq i8 %j, 2
  br i1 %e, label %exit, label %loop
exit:
  ret i1 %r
}
