#!/bin/bash
# Usage: kills.sh BUILD-FOLDER
# Kills a campaign at 20 random moments. After each, every finding that it had must
# still be there, and every file must open.
set -eu
dissent=$1/bin/dissent
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

lost=0 broken=0
for seed in $(seq 20); do
  before=$(find "$work" -path '*/findings/*' -name finding.json)
  (timeout -s KILL "$((1 + RANDOM % 2)).$((RANDOM % 10))" "$dissent" fuzz --out "$work" --seed "$seed" \
    --generator float --generator memory --generator addrspace || true) >/dev/null 2>&1
  for file in $before; do
    [ -f "$file" ] || lost=$((lost + 1))
  done
  "$dissent" report "$work" >/dev/null || broken=$((broken + 1))
done
while read -r file; do
  /usr/lib/llvm-22/bin/llvm-as "$file" -o /dev/null || broken=$((broken + 1))
done < <(find "$work/findings" "$work/corpus" "$work/pending" -name '[!.]*.ll')
echo "$(find "$work/findings" -name finding.json | wc -l) findings; $lost lost; $broken times a file did not open"
