#!/bin/sh
# Exits with 1 while the bug shows, 0 once it is fixed, and 125 if it cannot tell.
# LLVM_BIN names the folder of the LLVM tools to test.
here=$(cd "$(dirname "$0")" && pwd) || exit 125
[ -n "${LLVM_BIN:-}" ] || LLVM_BIN=/usr/lib/llvm-22/bin
bin=$(cd "$LLVM_BIN" && pwd) || exit 125
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 125
cat >input.ll <<'END-OF-FILE'
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

declare i8 @llvm.vector.reduce.mul.v1i8(<1 x i8>)

define i8 @f(<1 x i1> %a0) {
entry:
  %v0 = sext <1 x i1> %a0 to <1 x i8>
  %v1 = call i8 @llvm.vector.reduce.mul.v1i8(<1 x i8> %v0)
  ret i8 %v1
}
END-OF-FILE
case $("$bin/opt" --version) in
*'version 1'[67].*) passes=instcombine ;;
*'version 1'[89].* | *'version 2'[01].*) passes='instcombine<no-verify-fixpoint>' ;;
*) passes='instcombine<no-verify-fixpoint>' ;;
esac
optimize() { "$@" "$bin/opt"  "-passes=$passes" input.ll -o optimized.bc; }
optimize || exit 125
"$bin/llc"  -filetype=obj optimized.bc -o program.o || exit 125
# The harness makes the call, and writes the result and the memory.
cat >harness.ll <<'END-OF-FILE'
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@dissent.buffers = internal global [1 x i8] zeroinitializer, align 64
@dissent.result = internal global [1 x i8] zeroinitializer, align 64
@dissent.thunks = internal constant [1 x ptr] [ptr @dissent.call]
@dissent.calls = internal constant [17 x i8] c"\00\00\00\00\01\00\00\00\00\00\00\00\01\00\00\00\01"

; Function Attrs: nounwind
define internal void @dissent.call(ptr %0) #0 {
  %2 = getelementptr i8, ptr %0, i64 1
  %3 = load i8, ptr %0, align 1
  %4 = trunc i8 %3 to i1
  %5 = insertelement <1 x i1> poison, i1 %4, i64 0
  %6 = call i8 @f(<1 x i1> %5) #1
  store i8 %6, ptr @dissent.result, align 1
  ret void
}

declare i8 @f(<1 x i1>)

; Function Attrs: nounwind
define i32 @main() #0 {
  br label %1

1:                                                ; preds = %1, %0
  %2 = phi ptr [ @dissent.calls, %0 ], [ %16, %1 ]
  %3 = getelementptr i8, ptr %2, i64 4
  %4 = load i32, ptr %2, align 1
  %5 = getelementptr i8, ptr %3, i64 4
  %6 = load i32, ptr %3, align 1
  %7 = getelementptr i8, ptr %5, i64 4
  %8 = load i32, ptr %5, align 1
  %9 = getelementptr i8, ptr %7, i64 4
  %10 = load i32, ptr %7, align 1
  %11 = getelementptr i8, ptr %9, i32 %6
  call void @llvm.memcpy.p0.p0.i32(ptr @dissent.buffers, ptr %11, i32 %8, i1 false)
  %12 = getelementptr ptr, ptr @dissent.thunks, i32 %4
  %13 = load ptr, ptr %12, align 8
  call void %13(ptr %9)
  %14 = zext i32 %10 to i64
  %15 = call i64 asm sideeffect "syscall", "={rax},{rdi},{rsi},{rdx},0,~{rcx},~{r11},~{memory},~{cc}"(i64 1, i64 ptrtoint (ptr @dissent.result to i64), i64 %14, i64 1)
  %16 = getelementptr i8, ptr %11, i32 %8
  %17 = icmp eq ptr %16, getelementptr (i8, ptr @dissent.calls, i64 17)
  br i1 %17, label %18, label %1

18:                                               ; preds = %1
  ret i32 0
}

declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)

attributes #0 = { nounwind }
attributes #1 = { nobuiltin }
END-OF-FILE
"$bin/llc" -O0 -filetype=obj harness.ll -o harness.o || exit 125
runtime=/usr/lib/llvm-22/lib/clang/22/lib/linux/libclang_rt.builtins-x86_64.a
wanted=0
[ -f "$runtime" ] || runtime=-lm
"${CC:-cc}" -no-pie ./*.o "$runtime" -lm -o program || exit 125
timeout 10 ./program >output
status=$?
case $status in 125 | 126 | 127 | 137) [ $status -eq $wanted ] || exit 125 ;; esac
actual=$(od -An -v -tx1 output | tr -d ' \n')
expected='ff'
echo "expected: $expected, exit status $wanted"
echo "actual:   $actual, exit status $status"
case $status:$actual in
$wanted:$expected) exit 0 ;;
*) exit 1 ;;
esac
