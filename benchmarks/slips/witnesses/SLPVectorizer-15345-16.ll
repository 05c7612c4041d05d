; RUN: opt -passes=slp-vectorizer -slp-threshold=-100
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %o, ptr %a) {
  %p0 = getelementptr i16, ptr %a, i64 0
  %a0 = load i16, ptr %p0
  %e0 = zext i16 %a0 to i32
  %m0 = mul i32 %e0, 77
  %s0 = lshr i32 %m0, 3
  %r0 = trunc i32 %s0 to i16
  %p1 = getelementptr i16, ptr %a, i64 1
  %a1 = load i16, ptr %p1
  %e1 = zext i16 %a1 to i32
  %m1 = mul i32 %e1, 77
  %s1 = lshr i32 %m1, 3
  %r1 = trunc i32 %s1 to i16
  %p2 = getelementptr i16, ptr %a, i64 2
  %a2 = load i16, ptr %p2
  %e2 = zext i16 %a2 to i32
  %m2 = mul i32 %e2, 77
  %s2 = lshr i32 %m2, 3
  %r2 = trunc i32 %s2 to i16
  %p3 = getelementptr i16, ptr %a, i64 3
  %a3 = load i16, ptr %p3
  %e3 = zext i16 %a3 to i32
  %m3 = mul i32 %e3, 77
  %s3 = lshr i32 %m3, 3
  %r3 = trunc i32 %s3 to i16
  %o0 = getelementptr i16, ptr %o, i64 0
  store i16 %r0, ptr %o0
  %o1 = getelementptr i16, ptr %o, i64 1
  store i16 %r1, ptr %o1
  %o2 = getelementptr i16, ptr %o, i64 2
  store i16 %r2, ptr %o2
  %o3 = getelementptr i16, ptr %o, i64 3
  store i16 %r3, ptr %o3
  ret void
}
