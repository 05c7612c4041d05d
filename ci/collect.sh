#!/bin/sh
# Usage: collect.sh SAVED OUT SHARD...
# Merges the shards into OUT, prunes its corpus, and saves that and pending/ in SAVED
# for the next run. Exits with 1 if a shard has a new finding, or one that cannot be read.
set -eu
# shellcheck source=ci/common.sh
. "$(dirname "$0")/common.sh"
saved=$1 out=${2:?give SAVED, OUT and the shards}
shift 2

# A shard that never started should not cost us the others, nor what waited for it.
replaced="corpus coverage pending" missing=0
for shard; do
  shift
  if [ -f "$shard/stats.json" ] || [ -d "$shard/findings" ]; then
    set -- "$@" "$shard"
  else
    echo "warning: $shard holds no campaign" >&2
    replaced="corpus coverage" missing=$((missing + 1))
  fi
done
"$DISSENT" merge "$@" --out "$out"
summarize "$out"
[ $missing -eq 0 ] || printf '\n%s shard(s) never ran.\n' $missing |
  tee -a "$out/summary.md" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"

# Only the linked LLVM has coverage to prune by.
[ ! -d "$out/coverage" ] || "$DISSENT" prune "$out"
mkdir -p "$saved"
for part in $replaced; do
  rm -rf "${saved:?}/$part"
done
for part in corpus coverage pending; do
  [ ! -d "$out/$part" ] || cp -R "$out/$part" "$saved"
done
grep -q '<testsuite .* failures="0" errors="0"' "$out/junit.xml"
