; RUN: opt -passes=instcombine
define i8 @f(i8 %a, i8 %b, i8 %c, i8 %d) {
  %s = shl nuw i8 %a, %c
  %t = sub nuw i8 %s, %b
  %r = lshr i8 %t, %c
  ret i8 %r
}
