; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/100298
; test: Transforms/InstCombine/pr100298.ll

define i8 @f(i8 noundef %v, i8 noundef %otherwise) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %previous = phi i8 [ 0, %entry ], [ %current, %loop ]
  %current = lshr i8 %v, %i
  %next = add i8 %i, 3
  %more = icmp ult i8 %next, 5
  br i1 %more, label %loop, label %done

done:
  %small = icmp ult i8 %current, 16
  %top = lshr i8 %previous, 4
  %r = select i1 %small, i8 %top, i8 %otherwise
  ret i8 %r
}
