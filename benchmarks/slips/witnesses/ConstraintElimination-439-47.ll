; RUN: opt -passes=constraint-elimination
define i1 @f(i64 %x) {
entry:
  %a = add nsw i64 %x, 9223372036854775807
  %m = add nsw i64 %a, 9223372036854775807
  %c = icmp slt i64 %x, -10
  br i1 %c, label %t, label %e
t:
  %r = icmp slt i64 %m, %x
  ret i1 %r
e:
  ret i1 false
}
