#!/bin/sh
# Usage: run-case.sh DISSENT FILE RELEASE|linked LINKED-RELEASE
# Checks a case of corpus/regression against its header. Exits with 77 to skip.
set -eu
dissent=$1 file=$2 release=$3

field() { sed -n "s/^[;!] $1: *//p" "$file"; }

if [ "$release" = linked ]; then
  release=$4 llvm=
elif [ -x "/usr/lib/llvm-$release/bin/opt" ]; then
  llvm=--llvm=$release
else
  echo "skipped: LLVM $release is not installed"
  exit 77
fi

case $file in *.f90)
  if ! ls "/usr/lib/llvm-$release"/bin/flang* >/dev/null 2>&1; then
    echo "skipped: Flang $release is not installed"
    exit 77
  fi ;;
esac

expected=$(field verdict)
if field good | grep -qw "$release"; then
  expected=agree
elif grep -q '^[;!] bad:' "$file" && ! field bad | grep -qw "$release"; then
  echo "skipped: the case has no label for LLVM $release"
  exit 77
fi

eval "set -- $(field flags)"
result=$("$dissent" check --json ${llvm:+"$llvm"} "$@" "$file") || true
echo "$result"
echo "$result" | grep -q "\"verdict\":\"$expected\""

# The reference does not model all that a compiler can crash on.
if [ -n "$(field expect)" ] && [ "$(field verdict)" != crash ] && [ "${file##*.}" = ll ]; then
  [ "$("$dissent" run "$file" | paste -s -d '|')" = "$(field expect)" ]
fi
