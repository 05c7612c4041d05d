; The code generator may work on the whole word that holds a byte, although IR may not.
; RUN: exits 1 dissent check --passes=atomic-expand %s | FileCheck %s
; CHECK: doubtful: atomic-expand may take the whole word
target triple = "amdgcn-amd-amdhsa"

define i8 @swap(ptr addrspace(1) %p, i8 noundef %x) {
  %old = atomicrmw xchg ptr addrspace(1) %p, i8 %x monotonic
  ret i8 %old
}
