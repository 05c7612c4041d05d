; RUN: opt -passes=slp-vectorizer -slp-threshold=-100
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %o, ptr %a, ptr %b) {
  %pa0 = getelementptr i32, ptr %a, i64 1
  %a0 = load i32, ptr %pa0
  %pb0 = getelementptr i32, ptr %b, i64 0
  %b0 = load i32, ptr %pb0
  %r0 = sub i32 %a0, %b0
  %pa1 = getelementptr i32, ptr %a, i64 2
  %a1 = load i32, ptr %pa1
  %pb1 = getelementptr i32, ptr %b, i64 1
  %b1 = load i32, ptr %pb1
  %r1 = sub i32 %a1, %b1
  %pa2 = getelementptr i32, ptr %a, i64 3
  %a2 = load i32, ptr %pa2
  %pb2 = getelementptr i32, ptr %b, i64 2
  %b2 = load i32, ptr %pb2
  %r2 = sub i32 %a2, %b2
  %pa3 = getelementptr i32, ptr %a, i64 0
  %a3 = load i32, ptr %pa3
  %pb3 = getelementptr i32, ptr %b, i64 3
  %b3 = load i32, ptr %pb3
  %r3 = sub i32 %a3, %b3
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
