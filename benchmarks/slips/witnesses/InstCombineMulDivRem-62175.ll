; RUN: opt -passes=instcombine
; fix: https://github.com/llvm/llvm-project/issues/62175
; test: Transforms/InstCombine/mul-pow2.ll shl_add_log_may_cause_poison_pr62175_fail shl_add_log_may_cause_poison_pr62175_with_nuw shl_add_log_may_cause_poison_pr62175_with_nsw
; test: Transforms/InstCombine/div-shift.ll udiv_fail_shl_overflow udiv_shl_no_overflow

define i16 @f(i16 %n, i16 %v) {
  %scale = shl i16 256, %n
  %r = mul i16 %scale, %v
  ret i16 %r
}
