#!/bin/bash
# Usage: scale.sh BUILD-FOLDER
# The time and memory that 2,000 functions, 2,000 findings and a 100 MB array take.
set -eu
dissent=$(realpath "$1")/bin/dissent
findings=$(cd "$(dirname "$0")/../corpus/findings" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
measure() { /usr/bin/time -f "$1: %e s, %M KiB" "${@:2}" >/dev/null; }

for number in $(seq 2000); do
  echo "define i32 @f$number(i32 %x, i32 %y) { %a = mul i32 %x, $((2 << number % 8))  %b = add i32 %a, %y"
  echo "%c = xor i32 %b, $number  %d = icmp ult i32 %c, %x  %e = select i1 %d, i32 %c, i32 %a  ret i32 %e }"
done >many.ll
measure "opt and llc" sh -c 'opt-22 -O3 many.ll -o many.bc && llc-22 -O2 -filetype=obj many.bc'
measure check "$dissent" check --solver-time 0 many.ll

mkdir -p shard/findings
mapfile -t real < <(find "$findings" -mindepth 1 -type d)
for number in $(seq 2000); do
  cp -R "${real[number % ${#real[@]}]}" "shard/findings/bug-$number"
  # Each copy becomes a bug of its own.
  sed -i -E "s/\"(culprit|fingerprint|cure)\": \"/&$number/; /\"aliases\": \[\$/,/\]/d" \
    "shard/findings/bug-$number/finding.json"
done
measure merge "$dissent" merge shard --out all
measure "report of $(find all/findings -name finding.json | wc -l)" "$dissent" report all --junit junit.xml

echo 'int A[25000000]; int main(void) { for (int I = 0; I < 25000000; I += 64) A[I] = I; return 0; }' >array.c
measure "100 MB array" "$dissent" run array.c
