; RUN: opt -passes=indvars
define i8 @f() {
entry:
  br label %l
l:
  %i = phi i8 [0, %entry], [%n, %l]
  %d = phi i8 [3, %entry], [%d1, %l]
  %q = phi i8 [10, %entry], [%q1, %l]
  %v = phi i8 [7, %entry], [%q, %l]
  %q1 = add i8 %q, %d
  %d1 = add i8 %d, 2
  %n = add i8 %i, 1
  %k = icmp ult i8 %n, 5
  br i1 %k, label %l, label %e
e:
  ret i8 %v
}
