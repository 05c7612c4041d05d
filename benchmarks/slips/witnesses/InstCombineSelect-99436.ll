; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/99436
; test: Transforms/InstCombine/select.ll pr99436

@flag = global i8 0

define i64 @f(ptr align 8 dereferenceable(8) %p, i64 %otherwise) {
  %word = load i64, ptr %p, align 8
  %same = icmp eq ptr %p, @flag
  %r = select i1 %same, i64 %word, i64 %otherwise
  ret i64 %r
}
