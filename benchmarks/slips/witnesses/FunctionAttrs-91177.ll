; RUN: opt -passes=function-attrs
; fix: https://github.com/llvm/llvm-project/issues/91177
; test: Transforms/FunctionAttrs/nonnull.ll pr91177_non_inbounds_gep

define ptr @rewind(ptr nonnull %p) {
  %address = ptrtoint ptr %p to i64
  %back = sub i64 0, %address
  %origin = getelementptr i8, ptr %p, i64 %back
  ret ptr %origin
}
