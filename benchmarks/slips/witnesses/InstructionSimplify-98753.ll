; RUN: opt -passes=instsimplify
; fix: https://github.com/llvm/llvm-project/issues/98753
; test: Transforms/InstSimplify/and-or-implied-cond.ll pr98753

define i1 @f(i8 noundef %key, i8 %v) {
  %present = icmp ne i8 %key, 7
  %payload = select i1 %present, i8 %v, i8 undef
  %large = icmp ugt i8 %payload, 20
  %r = and i1 %large, %present
  ret i1 %r
}
