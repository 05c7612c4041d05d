; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/85536
; test: Transforms/InstCombine/intrinsic-select.ll test_drop_noundef pr85536

define i16 @f(i16 noundef %v, i16 noundef %by) {
  %moved = lshr i16 %v, %by
  %fits = icmp ult i16 %by, 16
  %safe = select i1 %fits, i16 %moved, i16 3
  %r = call noundef i16 @llvm.umax.i16(i16 %safe, i16 9)
  ret i16 %r
}
