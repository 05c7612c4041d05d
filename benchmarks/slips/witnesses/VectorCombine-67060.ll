; RUN: opt -passes=vector-combine
; fix: https://github.com/llvm/llvm-project/issues/67060
; test: Transforms/VectorCombine/load-insert-store.ll insert_store_v32i1

@flags = global i8 -86

define i8 @f(i1 %bit) {
  %old = load <8 x i1>, ptr @flags
  %new = insertelement <8 x i1> %old, i1 %bit, i32 0
  store <8 x i1> %new, ptr @flags
  %r = load i8, ptr @flags
  ret i8 %r
}
