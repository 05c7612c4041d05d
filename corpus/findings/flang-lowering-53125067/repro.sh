#!/bin/sh
# Exits with 1 while the bug shows, 0 once it is fixed, and 125 if it cannot tell.
# LLVM_BIN names the folder of the LLVM tools to test.
here=$(cd "$(dirname "$0")" && pwd) || exit 125
[ -n "${LLVM_BIN:-}" ] || LLVM_BIN=/usr/lib/llvm-22/bin
bin=$(cd "$LLVM_BIN" && pwd) || exit 125
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 125
flang=$bin/flang
[ -x "$flang" ] || flang=$bin/flang-new
cp "$here/reduced.f90" input.f90 || exit 125
build() {
  "$@" "$flang" -O0 input.f90 -o program
}
export MALLOC_PERTURB_=165
printf %s '4
' >expected
wanted=0
build || exit 125
timeout 10 ./program >actual
status=$?
case $status in 125 | 126 | 127 | 137) [ $status -eq $wanted ] || exit 125 ;; esac
[ $status -eq $wanted ] || exit 1
diff expected actual || exit 1
