; verdict: undefined
; why: nnan makes a NaN poison in the result of any call, also of one that only moves lanes (Fast-Math Flags)

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@fmt.double = private constant [7 x i8] c"%.17g\0A\00"

declare i32 @printf(ptr noundef, ...)

@row = global <2 x double> <double 1.5, double 0x7FF8000000000000>

define i32 @main() {
entry:
  %v = call nnan <2 x double> @llvm.masked.load.v2f64.p0(ptr align 8 @row, <2 x i1> <i1 false, i1 true>, <2 x double> zeroinitializer)
  %x = extractelement <2 x double> %v, i64 1
  call i32 (ptr, ...) @printf(ptr noundef @fmt.double, double noundef %x)
  ret i32 0
}
