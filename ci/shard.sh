#!/bin/sh
# Usage: shard.sh SAVED OUT I/N [what is under test]
# Runs one shard in OUT for $TIME, starting from the corpus that collect.sh left
# in SAVED, if any. Run again, it resumes. Findings are for collect.sh to judge.
set -eu
# shellcheck source=ci/common.sh
. "$(dirname "$0")/common.sh"
saved=$1 out=$2 shard=${3:?give SAVED, OUT and I/N}
shift 3

mkdir -p "$out"
if [ -d "$saved/corpus" ] && [ ! -f "$out/stats.json" ]; then
  cp -R "$saved/." "$out"
fi
# shellcheck disable=SC2086 # The flags are meant to split into words.
"$DISSENT" fuzz --out "$out" --known "$KNOWN" --time "${TIME:-1h}" --shard "$shard" \
  --seed "${SEED:-$(date +%Y%m%d)}" $FUZZ_FLAGS "$@" || [ $? -eq 1 ]
