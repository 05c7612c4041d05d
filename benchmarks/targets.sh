#!/bin/sh
# Usage: targets.sh [SECONDS]
# Runs all libFuzzer targets at once, and gives each one's runs, CPU time, and memory at a
# quarter of the time and at the end. It also counts the new bugs in LLVM.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
seconds=${1:-1200}
for target in opt polly codegen roundtrip interpreter; do
  out=$root/build/fuzzers/runs/$target
  rm -rf "$out"
  mkdir -p "$out/corpus"
  (
    /usr/bin/time -o "$out/time" -f '%e s, CPU %U + %S s' "$root/build/fuzzers/$target-fuzzer" -seed=1 --keep-going \
      -max_total_time="$seconds" -artifact_prefix="$out/" "$out/corpus" "$root/corpus/seeds/$target" >"$out/log" 2>&1 &
    last() { grep -a 'rss: ' "$out/log" | tail -n 1 | sed 's/\s.*rss: \([0-9]*\).*/ at \1 MB/'; }
    sleep $((seconds / 4))
    early=$(last)
    wait $! || true
    echo "$target: $early, then $(last); $(tail -n 1 "$out/time") $(grep -ac '^==Dissent==' "$out/log") new $(grep -a 'Sanitizer: \|runtime error\|ERROR: libFuzzer' "$out/log" || true)"
  ) &
done
wait
