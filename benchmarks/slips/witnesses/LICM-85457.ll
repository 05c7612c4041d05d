; RUN: opt -passes=licm
; fix: https://github.com/llvm/llvm-project/issues/85457
; test: Transforms/LICM/expr-reassociate-int.ll pr85457 innermost_loop_2d innermost_loop_3d

define i8 @f(i8 %a, i8 %b) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %total, %loop ]
  %row = mul nsw i8 %i, %a
  %cell = mul i8 %row, %b
  %total = xor i8 %sum, %cell
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 4
  br i1 %more, label %loop, label %done

done:
  ret i8 %total
}
