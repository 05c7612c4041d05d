; RUN: opt -passes=gvn
; fix: https://github.com/llvm/llvm-project/issues/63019
; test: Transforms/GVN/pr63019.ll

define i8 @f(ptr %p, i1 %c, ptr noalias %out) {
entry:
  %low = getelementptr i8, ptr %p, i64 1
  %high = getelementptr i8, ptr %p, i64 3
  %chosen = select i1 %c, ptr %low, ptr %high
  %word = load i32, ptr %p, align 1
  store i32 %word, ptr %out, align 1
  %byte = load i8, ptr %chosen
  ret i8 %byte
}
