; RUN: opt -passes=slp-vectorizer -slp-threshold=-100
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %o, i32 %x, i32 %y, ptr %a) {
  %pa0 = getelementptr i32, ptr %a, i64 0
  %a0 = load i32, ptr %pa0
  %m0 = sub i32 %a0, %x
  %r0 = xor i32 %m0, %y
  %pa1 = getelementptr i32, ptr %a, i64 1
  %a1 = load i32, ptr %pa1
  %m1 = sub i32 %a1, %x
  %r1 = xor i32 %m1, %y
  %pa2 = getelementptr i32, ptr %a, i64 2
  %a2 = load i32, ptr %pa2
  %m2 = sub i32 %a2, %x
  %r2 = xor i32 %m2, %y
  %pa3 = getelementptr i32, ptr %a, i64 3
  %a3 = load i32, ptr %pa3
  %m3 = sub i32 %a3, %x
  %r3 = xor i32 %m3, %y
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
