; RUN: opt -passes=loop-vectorize -force-vector-width=4 -force-vector-interleave=1 -prefer-predicate-over-epilogue=predicate-else-scalar-epilogue
; fix: https://github.com/llvm/llvm-project/issues/76069
; test: Transforms/LoopVectorize/no-fold-tail-by-masking-iv-external-uses.ll

@table = global [64 x i16] zeroinitializer

define i64 @f(i64 %limit) {
entry:
  %scrambled = xor i64 %limit, 21
  %fits = icmp ult i64 %scrambled, 64
  br i1 %fits, label %loop, label %refuse

loop:
  %wide = phi i64 [ 0, %entry ], [ %widened, %loop ]
  %narrow = phi i8 [ 0, %entry ], [ %stepped, %loop ]
  %slot = getelementptr inbounds i16, ptr @table, i64 %wide
  store i16 9, ptr %slot
  %stepped = add i8 %narrow, 1
  %widened = zext i8 %stepped to i64
  %more = icmp ult i64 %widened, %limit
  br i1 %more, label %loop, label %done

done:
  ret i64 %wide

refuse:
  ret i64 -1
}
