; RUN: opt -passes=indvars
; fix: https://github.com/llvm/llvm-project/issues/66066
; test: Transforms/IndVarSimplify/pr66066.ll
; test: Analysis/ScalarEvolution/nsw.ll pr66066

@last = global i16 0

define i16 @f() {
entry:
  br label %loop

loop:
  %i = phi i16 [ 1, %entry ], [ %next, %loop ]
  %next = add i16 %i, -1
  %top = shl i16 %i, 15
  store volatile i16 %top, ptr @last
  %set = icmp ne i16 %top, 0
  br i1 %set, label %loop, label %done

done:
  ret i16 4
}
