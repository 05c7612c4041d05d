; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/93017
; test: Transforms/InstCombine/load-cmp.ll pr93017

@bytes = global [8 x i8] zeroinitializer
@places = constant [3 x ptr] [ptr null, ptr getelementptr (i8, ptr @bytes, i64 5), ptr @bytes]

define i1 @f(i64 %i) {
  %slot = getelementptr inbounds [3 x ptr], ptr @places, i64 0, i64 %i
  %place = load ptr, ptr %slot
  %r = icmp eq ptr %place, null
  ret i1 %r
}
