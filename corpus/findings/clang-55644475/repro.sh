#!/bin/sh
# Exits with 1 while the bug shows, 0 once it is fixed, and 125 if it cannot tell.
# LLVM_BIN names the folder of the LLVM tools to test.
here=$(cd "$(dirname "$0")" && pwd) || exit 125
[ -n "${LLVM_BIN:-}" ] || LLVM_BIN=/usr/lib/llvm-22/bin
bin=$(cd "$LLVM_BIN" && pwd) || exit 125
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 125
# Stock tools cannot show this bug: it takes Dissent's own comparison.
dissent recheck --llvm "$bin"  "$here"
status=$?
[ $status -le 1 ] && exit $status
exit 125
