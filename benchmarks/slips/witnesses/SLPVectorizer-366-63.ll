; RUN: opt -passes=slp-vectorizer -slp-threshold=-100
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %o, ptr %a, ptr %b) {
  %pa0 = getelementptr i32, ptr %a, i64 0
  %a0 = load i32, ptr %pa0
  %pb0 = getelementptr i32, ptr %b, i64 0
  %b0 = load i32, ptr %pb0
  %m0 = and i32 %a0, 1
  %n0 = lshr i32 %b0, 31
  %s0 = sub i32 %m0, %n0
  %c0 = icmp eq i32 %s0, 1
  %r0 = zext i1 %c0 to i32
  %pa1 = getelementptr i32, ptr %a, i64 1
  %a1 = load i32, ptr %pa1
  %pb1 = getelementptr i32, ptr %b, i64 1
  %b1 = load i32, ptr %pb1
  %m1 = and i32 %a1, 1
  %n1 = lshr i32 %b1, 31
  %s1 = sub i32 %n1, %m1
  %c1 = icmp eq i32 %s1, 1
  %r1 = zext i1 %c1 to i32
  %pa2 = getelementptr i32, ptr %a, i64 2
  %a2 = load i32, ptr %pa2
  %pb2 = getelementptr i32, ptr %b, i64 2
  %b2 = load i32, ptr %pb2
  %m2 = and i32 %a2, 1
  %n2 = lshr i32 %b2, 31
  %s2 = sub i32 %m2, %n2
  %c2 = icmp eq i32 %s2, 1
  %r2 = zext i1 %c2 to i32
  %pa3 = getelementptr i32, ptr %a, i64 3
  %a3 = load i32, ptr %pa3
  %pb3 = getelementptr i32, ptr %b, i64 3
  %b3 = load i32, ptr %pb3
  %m3 = and i32 %a3, 1
  %n3 = lshr i32 %b3, 31
  %s3 = sub i32 %n3, %m3
  %c3 = icmp eq i32 %s3, 1
  %r3 = zext i1 %c3 to i32
  %o0 = getelementptr i32, ptr %o, i64 0
  store i32 %r0, ptr %o0
  %o1 = getelementptr i32, ptr %o, i64 1
  store i32 %r1, ptr %o1
  %o2 = getelementptr i32, ptr %o, i64 2
  store i32 %r2, ptr %o2
  %o3 = getelementptr i32, ptr %o, i64 3
  store i32 %r3, ptr %o3
  ret void
}
