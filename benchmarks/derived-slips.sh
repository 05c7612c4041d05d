#!/bin/sh
# Usage: derived-slips.sh BUILD-FOLDER [SEED [NAME...]]
# Gives a one-core campaign 60 s to find each slip of tests/plugin/derived, and
# prints when it did.
set -eu
build=${1:?Usage: derived-slips.sh BUILD-FOLDER [SEED [NAME...]]} seed=${2:-1}
shift $(($# > 1 ? 2 : 1))
names=${*:-$(sed -n 's/^define .*@slip-\([a-z0-9-]*\)(.*/\1/p' \
  "$(dirname "$0")/../tests/lit/Inputs/derived-slips.ll")}
work=$(mktemp -d) campaign=
trap '[ -z "$campaign" ] || { kill "$campaign"; wait; }; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

found() {
  grep -qs "\"culprit\": \"$slip\"" "$work/out"/findings/*/finding.json
}

: >"$work/times"
total=0
for name in $names; do
  slip=slip-${name#slip-} total=$((total + 1)) start=$(date +%s.%N)
  "$build/bin/dissent" fuzz --out "$work/out" --jobs 1 --time 60s --seed "$seed" \
    --load-pass-plugin="$build/lib/dissent-derived.so" --passes="$slip" >"$work/log" 2>&1 &
  campaign=$!
  while kill -0 "$campaign" 2>/dev/null && ! found; do
    sleep 0.1
  done
  seconds=$(echo "$start $(date +%s.%N)" | awk '{ printf "%.1f", $2 - $1 }')
  kill "$campaign" 2>/dev/null || true
  wait "$campaign" || true
  campaign=
  if found; then
    echo "$slip: $seconds s"
    echo "$seconds" >>"$work/times"
  elif [ "${seconds%.*}" -lt 50 ]; then
    # A campaign that could not run is no miss.
    cat "$work/log" >&2
    exit 2
  else
    echo "$slip: missed"
  fi
  rm -rf "$work/out"
done
awk -v total="$total" '$1 <= 5 { soon++ } $1 <= 60 { late++ }
  END { printf "Of %d slips, %d found within 5 s and %d within 60 s\n", total, soon, late }' "$work/times"
