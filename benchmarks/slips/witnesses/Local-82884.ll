; RUN: opt -passes=gvn
; fix: https://github.com/llvm/llvm-project/issues/82884
; test: Transforms/GVN/pr82884.ll

define i8 @f(i8 %a, i8 %b, i1 %c) {
  %strict = add nuw i8 %a, %b
  %pair = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %a, i8 %b)
  %wrapped = extractvalue { i8, i1 } %pair, 0
  %half = lshr i8 %strict, 1
  %r = select i1 %c, i8 %half, i8 %wrapped
  ret i8 %r
}
