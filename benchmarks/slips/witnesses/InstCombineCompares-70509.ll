; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/70509
; test: Transforms/InstCombine/icmp-shr-lt-gt.ll ashr_00_00_ashr_extra_use ashrsgt_01_00_multiuse
; test: Transforms/InstCombine/icmp-shr.ll ashr_ult_2_multiuse ashr_ugt_0_multiuse

define i1 @f(i8 %v, ptr %p) {
  %q = ashr i8 %v, 2
  store i8 %q, ptr %p
  %r = icmp ult i8 %q, 40
  ret i1 %r
}
