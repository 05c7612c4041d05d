; RUN: opt -passes=indvars
; fix: https://github.com/llvm/llvm-project/issues/116483
; test: Analysis/ScalarEvolution/pr116483.ll
; test: Transforms/IndVarSimplify/pr116483.ll

define void @f(i8 %v) {
entry:
  %few = and i8 %v, 3
  %scaled = mul i8 %few, 83
  %limit = sext i8 %scaled to i16
  br label %loop

loop:
  %i = phi i16 [ -30, %entry ], [ %next, %loop ]
  %above = icmp ugt i16 %i, %limit
  call void @use(i1 %above)
  %next = add i16 %i, 1
  %more = icmp ne i16 %next, -27
  br i1 %more, label %loop, label %done

done:
  ret void
}

declare void @use(i1)
