#!/bin/sh
# Usage: against-build.sh OLD-DISSENT NEW-DISSENT TIME [flags of fuzz]
# Runs the same campaigns with two builds at once, one core each, and prints the
# functions that each judged in a CPU second, triage left out.
set -eu
old=$1 new=$2 time=$3
shift 3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

rate() {
  python3 - "$work/$1"*/stats.json <<'END'
import json, sys
runs = [json.load(open(path)) for path in sys.argv[1:]]
seconds = sum(sum(run["seconds"].values()) - run["seconds"]["triage"] for run in runs)
print(round(sum(run["functions"] for run in runs) / seconds))
END
}

for seed in 1 2 3; do
  "$old" fuzz --out "$work/old$seed" --time "$time" --jobs 1 --seed $seed "$@" >/dev/null 2>&1 &
  "$new" fuzz --out "$work/new$seed" --time "$time" --jobs 1 --seed $seed "$@" >/dev/null 2>&1 || true
  wait
done
echo "old $(rate old), new $(rate new)"
