; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/61312
; test: Transforms/InstSimplify/phi.ll pr61312

define i8 @f() {
entry:
  br label %head

head:
  %i = phi i8 [ 5, %entry ], [ %next, %body ]
  %below = icmp slt i8 %i, 0
  br i1 %below, label %out, label %body

body:
  %next = add nsw i8 %i, -1
  br label %head

out:
  %r = srem i8 -1, %i
  ret i8 %r
}
