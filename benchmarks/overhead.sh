#!/bin/bash
# Usage: overhead.sh BUILD-FOLDER
# Compares the CPU time that a campaign takes for one peephole function, from
# generating it to its verdict, with the time that opt takes to optimize one.
set -eu
root=$(realpath "$(dirname "$0")/..")
dissent=$(realpath "$1/bin/dissent") bin=/usr/lib/llvm-22/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
TIMEFORMAT='%U %S' passes='-passes=instcombine<no-verify-fixpoint>'

# In one module, so that starting opt costs next to nothing.
for seed in $(seq 150); do
  "$dissent" generate --generator peephole --seed "$seed" -o - |
    sed -E "s/@f([0-9]+)/@f${seed}_\1/g; /^!dissent/d" >"$seed.ll"
  # One crash would cost the whole module.
  ($bin/opt "$passes" "$seed.ll" -o /dev/null; exit) 2>/dev/null || rm "$seed.ll"
done
$bin/llvm-link ./*.ll -o all.bc
functions=$(cat ./*.ll | grep -c '^define')
instructions=$(cat ./*.ll | grep -c '^  [%a-z]')
opt=$({ time $bin/opt "$passes" all.bc -o /dev/null; } 2>&1)

"$dissent" fuzz --out run --generator peephole --passes=instcombine --optimizer-only \
  --coverage off --solver-time 0 --heap-percent 0 --known "$root/corpus/findings" \
  --jobs 1 --seed 1 --time 10s >/dev/null || true
sed -n 's/^  "\(functions\)": /\1 /p; s/^    "\(generate\|interpret\|compile\|execute\)": /\1 /p' run/stats.json |
  awk -v opt="$opt" -v n="$functions" -v size="$instructions" '
    $1 == "functions" { judged = $2 + 0; next }
    { total += $2 }
    END {
      split(opt, times, " ")
      theirs = (times[1] + times[2]) / n
      printf "%.1f instructions a function; opt %.0f us, Dissent %.0f us: %.2f times as long\n",
        size / n, theirs * 1e6, total / judged * 1e6, total / judged / theirs
    }'
