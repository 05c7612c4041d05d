; A function outside the modelled library never runs, whatever the compiler does.
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: exits 125 dissent check %s | FileCheck %s
; CHECK: unsupported: @system is not part of the modelled C library

; Here the source never reaches the call, but the miscompiled program does.
; RUN: sed 's/xor i32 %%one, 0/xor i32 %%one, 1/' %s > dormant.ll
; RUN: dissent check dormant.ll
; RUN: exits 1 dissent check --json %faults --passes=fault-wrong-value dormant.ll \
; RUN:   | FileCheck %s --check-prefix=TRAPS
; TRAPS: "actual":"aborts"{{.*}}"native":"mismatch"

@command = constant [5 x i8] c"true\00"
@input = global i32 1

declare i32 @system(ptr)

define i32 @main() {
  %one = load volatile i32, ptr @input
  %wanted = xor i32 %one, 0
  %skip = icmp eq i32 %wanted, 0
  br i1 %skip, label %done, label %call

call:
  call i32 @system(ptr @command)
  br label %done

done:
  ret i32 0
}
