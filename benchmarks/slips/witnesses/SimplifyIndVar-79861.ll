; RUN: opt -passes=indvars
; fix: https://github.com/llvm/llvm-project/issues/79861
; test: Transforms/IndVarSimplify/pr79861.ll

target datalayout = "n8:16:32:64"

define i8 @f(i8 %start) {
entry:
  br label %loop

loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %count = phi i8 [ 0, %entry ], [ %counted, %loop ]
  %hash = phi i8 [ 0, %entry ], [ %mixed, %loop ]
  %strict = add nuw i8 %i, 100
  %loose = add i8 %i, 100
  %picked = select i1 true, i8 %loose, i8 %strict
  %mixed = xor i8 %hash, %picked
  %next = add i8 %i, 3
  %counted = add i8 %count, 1
  %more = icmp ult i8 %counted, 5
  br i1 %more, label %loop, label %done

done:
  ret i8 %mixed
}
