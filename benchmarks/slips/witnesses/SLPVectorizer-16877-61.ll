; RUN: opt -passes=slp-vectorizer -slp-threshold=-100
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(<4 x i32> %v, i32 %z) {
  %e0 = extractelement <4 x i32> %v, i32 0
  %d0 = extractelement <4 x i32> %v, i32 0
  %e1 = extractelement <4 x i32> %v, i32 1
  %e2 = extractelement <4 x i32> %v, i32 2
  %e3 = extractelement <4 x i32> %v, i32 3
  %c1 = icmp sgt i32 %d0, %z
  %s1 = select i1 %c1, i32 %e0, i32 %e1
  %c2 = icmp sgt i32 %s1, %e2
  %s2 = select i1 %c2, i32 %s1, i32 %e2
  %c3 = icmp sgt i32 %s2, %e3
  %s3 = select i1 %c3, i32 %s2, i32 %e3
  ret i32 %s3
}
