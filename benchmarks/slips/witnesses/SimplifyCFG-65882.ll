; RUN: opt -passes='simplifycfg<switch-to-lookup>'
; fix: https://github.com/llvm/llvm-project/pull/65882
; test: Transforms/SimplifyCFG/X86/switch_to_lookup_table.ll linearmap_dec_wrapped_mon

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i8 @f(i8 %x) {
entry:
  switch i8 %x, label %done [
    i8 0, label %a
    i8 1, label %b
    i8 2, label %c
    i8 3, label %d
  ]

a:
  br label %done

b:
  br label %done

c:
  br label %done

d:
  br label %done

done:
  %r = phi i8 [ -90, %a ], [ -30, %b ], [ 30, %c ], [ 90, %d ], [ 1, %entry ]
  ret i8 %r
}
