; A call that has lost its callee's byval would look like the fault.
; RUN: rm -rf %t && dissent reduce --passes=function-attrs %s --out %t
; RUN: FileCheck %s < %t/findings/*/reduced.ll
; CHECK: define {{.*}} byval
; CHECK: call {{.*}} byval

define internal i32 @callee(ptr byval(i64) %p) {
  ret i32 0
}

define i32 @f(ptr %p) {
  %r = call i32 @callee(ptr byval(i64) %p)
  ret i32 %r
}
