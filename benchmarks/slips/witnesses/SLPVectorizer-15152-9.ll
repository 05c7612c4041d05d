; RUN: opt -passes=slp-vectorizer -slp-threshold=-10000
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(ptr noalias %o, ptr %a) {
  %pa0 = getelementptr i8, ptr %a, i64 0
  %a0 = load i8, ptr %pa0
  %e0 = sext i8 %a0 to i32
  %m0 = and i32 %e0, 255
  %n0 = xor i32 %m0, 1
  %r0 = trunc i32 %n0 to i8
  %pa1 = getelementptr i8, ptr %a, i64 1
  %a1 = load i8, ptr %pa1
  %e1 = sext i8 %a1 to i32
  %m1 = and i32 %e1, -2
  %n1 = xor i32 %m1, 1
  %r1 = trunc i32 %n1 to i8
  %pa2 = getelementptr i8, ptr %a, i64 2
  %a2 = load i8, ptr %pa2
  %e2 = sext i8 %a2 to i32
  %m2 = and i32 %e2, -5
  %n2 = xor i32 %m2, 1
  %r2 = trunc i32 %n2 to i8
  %pa3 = getelementptr i8, ptr %a, i64 3
  %a3 = load i8, ptr %pa3
  %e3 = sext i8 %a3 to i32
  %m3 = and i32 %e3, -3
  %n3 = xor i32 %m3, 1
  %r3 = trunc i32 %n3 to i8
  %o0 = getelementptr i8, ptr %o, i64 0
  store i8 %r0, ptr %o0
  %o1 = getelementptr i8, ptr %o, i64 1
  store i8 %r1, ptr %o1
  %o2 = getelementptr i8, ptr %o, i64 2
  store i8 %r2, ptr %o2
  %o3 = getelementptr i8, ptr %o, i64 3
  store i8 %r3, ptr %o3
  ret i32 %m0
}
