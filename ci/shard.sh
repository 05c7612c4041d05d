#!/bin/sh
# Usage: shard.sh SAVED OUT I/N [what is under test]
# Runs one shard in OUT for $TIME, starting from what collect.sh left in SAVED, if
# anything. Run again, it resumes. Findings are for collect.sh to judge.
set -eu
# shellcheck source=ci/common.sh
. "$(dirname "$0")/common.sh"
saved=$1 out=$2 shard=${3:?give SAVED, OUT and I/N}
shift 3

mkdir -p "$out/pending"
if [ ! -f "$out/stats.json" ]; then
  for part in corpus coverage; do
    [ ! -d "$saved/$part" ] || cp -R "$saved/$part" "$out"
  done
  # Each failure that waits goes to one shard.
  number=0
  for waiting in "$saved"/pending/*; do
    if [ -f "$waiting" ] && [ $((number % ${shard#*/})) -eq $((${shard%/*} % ${shard#*/})) ]; then
      cp "$waiting" "$out/pending"
    fi
    number=$((number + 1))
  done
fi
# shellcheck disable=SC2086 # The flags are meant to split into words.
"$DISSENT" fuzz --out "$out" ${KNOWN:+--known "$KNOWN"} --time "${TIME:-1h}" --shard "$shard" \
  --seed "${SEED:-$(date +%Y%m%d)}" $FUZZ_FLAGS "$@" || [ $? -eq 1 ]
