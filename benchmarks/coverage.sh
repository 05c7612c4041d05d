#!/bin/sh
# Usage: coverage.sh BUILD-FOLDER [TIME [SEEDS]]
# Prints the blocks of LLVM that one core reaches in TIME (10m): guided, unguided,
# and with Csmith alone. Accepted findings are skipped, so that triage costs little.
set -eu
dissent=$1/bin/dissent time=${2:-10m}
known=$(dirname "$0")/../corpus/findings
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for seed in ${3:-1 2 3}; do
  printf 'seed %s:' "$seed"
  for mode in --coverage=guide --coverage=count --generator=csmith; do
    rm -rf "$work/run"
    "$dissent" fuzz --out "$work/run" --jobs 1 --seed "$seed" --time "$time" --known "$known" $mode >/dev/null || true
    printf '  %s %s' $mode "$(sed -n 's/^  "blocks": \([0-9]*\).*/\1/p' "$work/run/stats.json")"
  done
  echo
done
