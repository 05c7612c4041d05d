; RUN: opt -passes=loop-vectorize -force-vector-width=4 -force-vector-interleave=1
; fix: https://github.com/llvm/llvm-project/issues/91369
; test: Transforms/LoopVectorize/version-stride-with-integer-casts.ll zext_of_i1_stride sext_of_i1_stride

@marks = global [32 x i32] zeroinitializer

define i32 @f(i1 %on) mustprogress {
entry:
  %step = zext i1 %on to i64
  %mark = zext i1 %on to i32
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i32, ptr @marks, i64 %i
  store i32 %mark, ptr %slot
  %next = add nuw nsw i64 %i, %step
  %more = icmp ult i64 %next, 24
  br i1 %more, label %loop, label %done

done:
  %r = load i32, ptr @marks
  ret i32 %r
}
