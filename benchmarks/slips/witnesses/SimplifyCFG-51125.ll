; RUN: opt -passes=simplifycfg
; fix: https://bugs.llvm.org/show_bug.cgi?id=51125
; test: Transforms/SimplifyCFG/fold-branch-to-common-dest.ll pr51125

@state = global i8 5

define i8 @f(i8 %x) {
entry:
  br label %poll

poll:
  %seen = load i8, ptr @state
  %idle = icmp ugt i8 %seen, 100
  br i1 %idle, label %done, label %work

work:
  store i8 %x, ptr @state
  %retry = icmp eq i8 %seen, 77
  br i1 %retry, label %poll, label %done

done:
  %r = phi i8 [ %seen, %poll ], [ %seen, %work ]
  ret i8 %r
}
