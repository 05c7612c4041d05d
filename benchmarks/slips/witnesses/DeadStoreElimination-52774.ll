; RUN: opt -passes=dse
; fix: https://github.com/llvm/llvm-project/issues/52774
; test: Transforms/DeadStoreElimination/store-after-loop.ll

declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc" memory(inaccessiblemem: readwrite)

define i32 @f(i32 %x) {
entry:
  br label %grow

grow:
  %i = phi i32 [ 0, %entry ], [ %next, %grow ]
  %previous = phi ptr [ null, %entry ], [ %node, %grow ]
  %node = call ptr @malloc(i64 4)
  store i32 %x, ptr %node
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %grow, label %done

done:
  store i32 0, ptr %node
  %kept = load i32, ptr %previous
  ret i32 %kept
}
