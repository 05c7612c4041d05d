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
  cases=$(grep '"cases"' "$work/stats.json" 2>/dev/null || true)
  "$dissent" fuzz --out "$work" --seed "$seed" --time 1h \
    --generator float --generator memory --generator addrspace >/dev/null 2>&1 &
  # A kill counts only once the campaign is at work.
  until grep -qs '"agree": [1-9]' "$work/stats.json" && ! grep -qxF "$cases" "$work/stats.json"; do
    kill -0 $!
    sleep 0.05
  done
  sleep "$((RANDOM % 2)).$((RANDOM % 10))"
  kill -KILL $!
  wait $! 2>/dev/null || true
  for file in $before; do
    [ -f "$file" ] || lost=$((lost + 1))
  done
  "$dissent" report "$work" >/dev/null || broken=$((broken + 1))
done
while read -r file; do
  /usr/lib/llvm-22/bin/llvm-as "$file" -o /dev/null || broken=$((broken + 1))
done < <(find "$work/findings" "$work/corpus" "$work/pending" -name '[!.]*.ll')
echo "$(find "$work/findings" -name finding.json | wc -l) findings; $lost lost; $broken times a file did not open"
