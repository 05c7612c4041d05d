#!/bin/sh
# Usage: csmith-vs-gcc.sh DISSENT COUNT
# Compares `dissent run` with GCC's build on the first COUNT Csmith programs that
# end natively within 0.1 s.
set -eu
dissent=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

seed=0 tried=0 same=0
while [ $tried -lt "$2" ]; do
  seed=$((seed + 1))
  csmith --seed $seed >program.c
  gcc -w -I/usr/include/csmith program.c -o program
  timeout 0.1 ./program >expected || continue
  tried=$((tried + 1))
  if "$dissent" run program.c >actual 2>errors && cmp -s expected actual; then
    same=$((same + 1))
  else
    echo "seed $seed: $(cat errors)"
  fi
done
echo "$same of $tried programs print what GCC's build prints"
