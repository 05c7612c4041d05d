; RUN: opt -passes=instcombine
; fix: https://llvm.org/PR49495
; test: Transforms/InstSimplify/pr49495.ll
; test: Transforms/InstSimplify/select.ll replace_false_op_eq_neg_and_leak1 replace_false_op_eq_add_mul_leak3 replace_false_op_eq_shl_or_leak4
; test: Transforms/InstCombine/select.ll test57 mul_select_eq_zero mul_select_eq_zero_commute mul_select_ne_zero mul_select_eq_zero_multiple_users mul_select_eq_zero_vector src_or_eq_0_xor_and src_no_trans_select_or_eq0_or_and

define i1 @f(i8 %x, i8 %y) {
  %same = icmp eq i8 %x, %y
  %more = add nsw i8 %x, 100
  %above = icmp sgt i8 %more, %y
  %r = select i1 %same, i1 true, i1 %above
  ret i1 %r
}
