; RUN: opt -passes=memcpyopt
; fix: https://github.com/llvm/llvm-project/issues/54682
; test: Transforms/MemCpyOpt/pr54682.ll

@out = global [4 x i8] zeroinitializer

define i16 @f(i8 %digit) {
entry:
  %buffer = alloca [8 x i8]
  br label %fill

fill:
  %i = phi i64 [ 7, %entry ], [ %next, %fill ]
  %slot = getelementptr inbounds i8, ptr %buffer, i64 %i
  store i8 %digit, ptr %slot
  %next = add i64 %i, -1
  %more = icmp ugt i64 %i, 3
  br i1 %more, label %fill, label %copy

copy:
  %earlier = getelementptr inbounds i8, ptr %slot, i64 1
  call void @llvm.memcpy.p0.p0.i64(ptr @out, ptr %earlier, i64 3, i1 false)
  %r = load i16, ptr @out, align 1
  ret i16 %r
}
