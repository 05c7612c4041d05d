; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/91691
; test: Transforms/InstCombine/bit_ceil.ll pr91691 pr91691_keep_nsw

define i16 @f(i16 %n) {
  %small = icmp ult i16 %n, -2
  %rest = sub nuw i16 -2, %n
  %zeros = call i16 @llvm.ctlz.i16(i16 %rest, i1 false)
  %bits = sub i16 16, %zeros
  %power = shl i16 1, %bits
  %r = select i1 %small, i16 %power, i16 1
  ret i16 %r
}
