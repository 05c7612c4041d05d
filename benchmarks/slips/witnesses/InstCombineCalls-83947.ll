; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/83947
; test: Transforms/InstCombine/pr83947.ll

@g = global i32 0, align 4

define i8 @f() {
  %slot = alloca i8
  store i8 1, ptr %slot
  %one = insertelement <2 x ptr> poison, ptr %slot, i64 0
  %both = shufflevector <2 x ptr> %one, <2 x ptr> poison, <2 x i32> zeroinitializer
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> <i8 7, i8 7>, <2 x ptr> %both, i32 1, <2 x i1> <i1 false, i1 ptrtoint (ptr @g to i1)>)
  %r = load i8, ptr %slot
  ret i8 %r
}
