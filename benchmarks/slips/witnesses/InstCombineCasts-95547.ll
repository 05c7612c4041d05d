; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/95547
; test: Transforms/InstCombine/trunc.ll pr95547

define i8 @f(i32 %n, i1 %c) {
entry:
  %d = trunc i32 %n to i16
  %q = urem i16 200, %d
  %fits = icmp ult i32 %n, 100
  br i1 %fits, label %again, label %large

again:
  %first = phi i1 [ %c, %entry ], [ false, %again ]
  %r = trunc i16 %q to i8
  call void @use(i8 %r)
  br i1 %first, label %again, label %large

large:
  ret i8 0
}

declare void @use(i8)
