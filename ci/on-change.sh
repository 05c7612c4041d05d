#!/bin/sh
# Usage: on-change.sh OUT [what is under test: --llvm, --passes, --baseline...]
# Replays $CORPUS, then fuzzes for $TIME from $SEED. Exits with 1 for a new
# finding, and with 2 if nothing could be judged.
set -eu
# shellcheck source=ci/common.sh
. "$(dirname "$0")/common.sh"
out=${1:?give a folder for the campaign}
shift

replayed=0 fuzzed=0
"$DISSENT" replay "${CORPUS:-$root/corpus/seeds}" --known "$KNOWN" "$@" || replayed=$?
# shellcheck disable=SC2086 # The flags are meant to split into words.
"$DISSENT" fuzz --out "$out" --known "$KNOWN" --time "${TIME:-60s}" --seed "${SEED:-1}" \
  $FUZZ_FLAGS "$@" || fuzzed=$?
[ ! -d "$out" ] || summarize "$out"
exit $((replayed > fuzzed ? replayed : fuzzed))
