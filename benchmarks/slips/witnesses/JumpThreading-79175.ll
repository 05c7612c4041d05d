; RUN: opt -passes=jump-threading
; fix: https://github.com/llvm/llvm-project/issues/79175
; test: Transforms/JumpThreading/pr79175.ll

@cell = global i32 0

define i32 @f(i64 %index, i32 %other) {
entry:
  %low = icmp slt i64 %index, 1
  br i1 %low, label %look, label %skip

look:
  %before = load i32, ptr @cell
  %empty = icmp eq i32 %before, 0
  br i1 %empty, label %update, label %taken

taken:
  br label %update

update:
  %key = phi i32 [ 9, %look ], [ %other, %taken ]
  %large = icmp sgt i32 %key, 4
  %value = select i1 %large, i32 50, i32 %key
  %slot = getelementptr inbounds i32, ptr @cell, i64 %index
  store i32 %value, ptr %slot
  %after = load i32, ptr @cell
  %small = icmp slt i32 %after, 10
  br i1 %small, label %few, label %skip

few:
  ret i32 3

skip:
  ret i32 8
}
