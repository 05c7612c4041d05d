#!/bin/sh
# Usage: collect.sh SAVED OUT SHARD...
# Merges the shards into OUT, prunes its corpus, and saves that in SAVED for the
# next run. Exits with 1 if a shard has a new finding.
set -eu
# shellcheck source=ci/common.sh
. "$(dirname "$0")/common.sh"
saved=$1 out=${2:?give SAVED, OUT and the shards}
shift 2

# A shard that never started should not cost us the others.
for shard; do
  shift
  if [ -f "$shard/stats.json" ]; then
    set -- "$@" "$shard"
  else
    echo "warning: $shard holds no campaign" >&2
  fi
done
"$DISSENT" merge "$@" --out "$out"
summarize "$out"

# Only the linked LLVM has coverage to prune by.
[ ! -d "$out/coverage" ] || "$DISSENT" prune "$out"
mkdir -p "$saved"
for part in corpus coverage; do
  rm -rf "${saved:?}/$part"
  [ ! -d "$out/$part" ] || cp -R "$out/$part" "$saved"
done
grep -q '<testsuite .* failures="0"' "$out/junit.xml"
