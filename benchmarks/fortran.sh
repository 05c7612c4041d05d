#!/bin/sh
# Usage: fortran.sh BUILD-FOLDER [TIME [OPTIONS FOR dissent fuzz]]
# Prints how many tests a Fortran campaign judges for each program that it
# compiles, counting the programs that crash Flang and the parts they are split into.
set -eu
dissent=$1/bin/dissent time=${2:-5m}
shift $(($# < 2 ? 1 : 2))
out=${OUT:-$(mktemp -d)}
[ -n "${OUT:-}" ] || trap 'rm -rf "$out"' EXIT

"$dissent" fuzz --out "$out" --generator fortran --jobs 1 --seed 1 --time "$time" "$@" || true
awk '/^      "batches"/ { runs = $2 + 0 } /^      "functions"/ && !tests { tests = $2 + 0 }
  END { printf "%d tests in %d programs: %.1f for each\n", tests, runs, tests / runs }' "$out/stats.json"
