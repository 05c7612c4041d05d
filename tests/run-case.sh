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

eval "set -- $(field flags | sed 's/default<\(..\)>/default\\<\1\\>/')"
status=0
result=$("$dissent" check --json ${llvm:+"$llvm"} "$@" "$file") || status=$?
echo "$result"
has() { echo "$result" | grep -qF "$1"; }

# A right compilation may give any other verdict, or a doubtful one.
if [ -n "$(field never)" ]; then
  case $status in
  0 | 125) exit 0 ;;
  1) has '"doubtful":true' && exit 0 ;;
  esac
  exit 1
fi

has "\"verdict\":\"$expected\""
case $expected in
agree) [ $status -eq 0 ] ;;
crash | hang | mismatch)
  [ $status -eq 1 ]
  has "\"stage\":\"$(field stage)\""
  has "\"doubtful\":$(field doubtful | grep . || echo false)" ;;
*) [ $status -eq 125 ] ;;
esac

# The reference does not model all that a compiler can crash on.
if [ -n "$(field expect)" ] && [ "$(field verdict)" != crash ] && [ "${file##*.}" = ll ]; then
  [ "$("$dissent" run "$file" | paste -s -d '|')" = "$(field expect)" ]
fi
