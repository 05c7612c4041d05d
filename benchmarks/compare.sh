#!/bin/bash
# Usage: compare.sh BUILD-FOLDER [SECONDS]
# Gives the usual Csmith loop, llvm-stress and Dissent one core for SECONDS each
# (60), one after the other. Blocks are those that the linked LLVM reaches on the
# programs of each, with the same pipeline.
set -eu
dissent=$(realpath "$1/bin/dissent") seconds=${2:-60}
bin=/usr/lib/llvm-22/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
ulimit -c 0
TIMEFORMAT='%U %S'

# Usage: failed SEED MESSAGE-FILE
# Notes the message, without what differs from one hit of a bug to the next.
failed() {
  { grep -m 1 'LLVM ERROR\|Assertion' "$2" || grep 'Running pass' "$2" | tail -n 1 | grep . || echo "seed $1"; } |
    sed 's/ on .*//; s/0x[0-9a-f]*\|[0-9]*//g' | cut -c 1-60 >>findings
}

csmith_case() {
  csmith --seed "$1" >p.c
  for level in 0 3; do
    $bin/clang -w -O$level -I/usr/include/csmith p.c -o p 2>errors || { failed "$1" errors && return; }
    timeout 1 ./p >output$level || return 0
  done
  cmp -s output0 output3 || failed "$1" /dev/null
  mv p.c "corpus/$1.c"
}

stress_case() {
  $bin/llvm-stress -seed "$1" -size 100 -o p.ll
  if ! $bin/opt -O3 p.ll 2>errors | timeout 10 $bin/llc -o /dev/null 2>>errors; then
    failed "$1" errors
    return
  fi
  mv p.ll "corpus/$1.ll"
}

# Usage: row NAME FUNCTIONS INSTRUCTIONS CPU-SECONDS BLOCKS FINDINGS
row() {
  awk -v n="$1" -v f="$2" -v i="$3" -v s="$4" -v b="$5" -v k="$6" \
    'BEGIN { printf "%-12s %11.1f %14.0f %8d %8d\n", n, f / s, i / s, b, k }'
}

echo "             functions/s instructions/s   blocks findings"
for tool in csmith stress; do
  mkdir -p $tool/corpus
  cd $tool
  : >findings
  cpu=$({ time (for ((seed = 1, end = SECONDS + seconds; SECONDS < end; ++seed)); do
    ${tool}_case $seed
  done 2>/dev/null); } 2>&1 | awk '{ print $1 + $2 }')
  for file in corpus/*.c; do
    [ -f "$file" ] || continue
    $bin/clang -w -O3 -Xclang -disable-llvm-passes -I/usr/include/csmith -S -emit-llvm "$file" -o "${file%.c}.ll"
    rm "$file"
  done
  functions=$(cat corpus/*.ll | grep -c '^define')
  instructions=$(cat corpus/*.ll | grep -c '^  [%a-z]')
  blocks=$("$dissent" prune . | sed 's/.* reach \([0-9]*\) blocks.*/\1/')
  row $tool "$functions" "$instructions" "$cpu" "$blocks" "$(sort -u findings | wc -l)"
  cd ..
done

cpu=$({ time "$dissent" fuzz --out dissent --jobs 1 --seed 1 --time "$seconds" >/dev/null 2>&1; } 2>&1 |
  awk '{ print $1 + $2 }')
field() { sed -n "s/^  \"$1\": \([0-9]*\).*/\1/p" dissent/stats.json; }
row dissent "$(field functions)" "$(field instructions)" "$cpu" "$(field blocks)" \
  "$(grep -l '"doubtful": false' dissent/findings/*/finding.json | wc -l)"
echo "Functions of Dissent's that ran each feature:"
sed -n '/^  "features"/,/}/s/^    "\(.*\)": \([0-9]*\).*/  \1 \2/p' dissent/stats.json
