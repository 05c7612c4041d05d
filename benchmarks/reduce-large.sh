#!/bin/bash
# Usage: reduce-large.sh BUILD-FOLDER
# Reduces a planted crash from 20 MB of C++ bitcode with debug info, and from the
# script that Clang leaves for the same source.
set -eu
dissent=$(realpath "$1/bin/dissent") plugin=$(realpath "$1/lib/dissent-faults.so")
bin=/usr/lib/llvm-22/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
TIMEFORMAT='%R s'

cat >user.cpp <<'END'
#include <map>
#include <regex>
#include <string>
int NAME(std::map<std::string, int> &Counts, const std::string &Text, int N) {
  return std::regex_search(Text, std::regex("a+b")) ? Counts[Text] % N : 0;
}
END
$bin/clang++ -g -O2 -Xclang -disable-llvm-passes -c -emit-llvm user.cpp -o part.bc
$bin/llvm-dis part.bc
# Under other names, the templates are copied and not merged.
for index in $(seq $((22000000 / $(stat -c %s part.bc) + 1))); do
  sed "s/_Z/copy${index}_Z/g" part.ll | $bin/llvm-as -o "$index.bc"
done
$bin/llvm-link [0-9]*.bc -o large.bc

lines() { grep -cv '^$\|^!\|^target' "$1"/findings/*/reduced.ll; }
echo "$(($(stat -c %s large.bc) / 1000000)) MB of bitcode:"
time "$dissent" reduce --load-pass-plugin="$plugin" --passes=fault-crash large.bc --out module >/dev/null 2>&1
echo "$(lines module) lines"

export DISSENT_FAULT=crash
$bin/clang++ -g -O2 -c -fpass-plugin="$plugin" -fcrash-diagnostics-dir=left user.cpp 2>/dev/null || true
echo "A crash script with $(cat left/*.cpp | wc -l) lines of source:"
time "$dissent" reduce left/*.sh --out script >/dev/null 2>&1
echo "$(lines script) lines"
