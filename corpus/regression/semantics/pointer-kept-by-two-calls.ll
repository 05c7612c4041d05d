; flags: --passes=verify
; never: mismatch
; good: 19 22
; Each call may keep the pointer. Which one did must not depend on how a release writes IR.
declare void @unknown(ptr) memory(readwrite)

define void @twice(ptr %buffer) {
  call void @unknown(ptr %buffer)
  call void @unknown(ptr %buffer)
  ret void
}
