; RUN: opt -passes=slp-vectorizer -slp-threshold=-100
target triple = "x86_64-unknown-linux-gnu"
define i1 @f(<4 x i8> %v, i8 %y, i8 %z, i8 %w, i8 %u) {
  %x0 = extractelement <4 x i8> %v, i32 0
  %c0 = icmp slt i8 %x0, 7
  %x1 = extractelement <4 x i8> %v, i32 1
  %c1 = icmp slt i8 %x1, 7
  %x2 = extractelement <4 x i8> %v, i32 2
  %c2 = icmp slt i8 %x2, 7
  %x3 = extractelement <4 x i8> %v, i32 3
  %c3 = icmp slt i8 %x3, 7
  %a = trunc i8 %y to i1
  %b = icmp eq i8 %z, 0
  %d = trunc nuw i8 %w to i1
  %s0 = select i1 %d, i1 %b, i1 false
  %s1 = select i1 %a, i1 %c0, i1 false
  %s2 = select i1 %c1, i1 %c3, i1 false
  %s3 = select i1 %c2, i1 %s0, i1 false
  %s4 = select i1 %s1, i1 %s2, i1 false
  %s5 = select i1 %s3, i1 %s4, i1 false
  ret i1 %s5
}
