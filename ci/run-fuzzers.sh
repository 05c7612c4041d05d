#!/bin/sh
# Usage: run-fuzzers.sh [libFuzzer's flags]
# Gives each libFuzzer target a seeded run from its seed corpus. Fails if our own
# code dies. A target that stops at a new bug in LLVM has done its job, but the
# `interpreter` target checks our own reference, so whatever it finds fails too.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
[ $# -gt 0 ] || set -- -runs=100
for target in opt polly codegen roundtrip interpreter; do
  out=$root/build/fuzzers/runs/$target
  rm -rf "$out"
  mkdir -p "$out/corpus"
  if "$root/build/fuzzers/$target-fuzzer" -seed=1 -artifact_prefix="$out/" "$@" \
    "$out/corpus" "$root/corpus/seeds/$target" >"$out/log" 2>&1; then
    echo "$target: $(grep DONE "$out/log")"
  elif [ $target = interpreter ] || ! grep -A 8 '^==Dissent==' "$out/log" || grep -q 'Sanitizer: \|runtime error' "$out/log"; then
    cat "$out/log"
    exit 1
  fi
done
