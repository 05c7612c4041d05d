#!/bin/sh
# Usage: fortran.sh BUILD-FOLDER [PROGRAMS]
# Judges generated Fortran programs (20), each as a campaign would compile it, and
# prints how many tests one run of the compiler judges.
set -eu
dissent=$1/bin/dissent
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for seed in $(seq 1000 1000 "${2:-20}000"); do
  "$dissent" generate --generator fortran --seed "$seed" -o "$work/$seed.f90"
done
# A program that crashes the compiler counts as a run that judged nothing.
"$dissent" check --json "$work"/*.f90 2>/dev/null |
  sed 's/.*"counts":{"agree":\([0-9]*\).*"mismatch":\([0-9]*\),.*/\1 \2/' |
  awk '{ tests += $1 + $2 } END { printf "%d tests in %d runs: %.1f for each\n", tests, NR, tests / NR }'
