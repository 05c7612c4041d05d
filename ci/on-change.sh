#!/bin/sh
# Usage: on-change.sh OUT [--corpus PATH]... [what is under test: --llvm, --passes, --baseline...]
# Replays $CORPUS and each PATH, then fuzzes for $TIME from $SEED. Exits with 1 for a
# new finding of either, and with 2 if nothing could be judged.
set -eu
# shellcheck source=ci/common.sh
. "$(dirname "$0")/common.sh"
out=${1:?give a folder for the campaign}
shift

worst=0
attempt() { "$@" || worst=$(($? > worst ? $? : worst)); }

# Usage: replay PATH OPTIONS...
replay() {
  path=$1 skip=
  shift
  for word; do
    shift
    case $skip:$word in
    :--corpus) skip=next ;;
    next:* | :--corpus=*) skip= ;;
    *) set -- "$@" "$word" ;;
    esac
  done
  attempt "$DISSENT" replay "$path" --out "$out" ${KNOWN:+--known "$KNOWN"} "$@"
}

replay "${CORPUS:-$root/corpus/seeds}" "$@"
before=
for option; do
  case $before:$option in
  --corpus:*) replay "$option" "$@" ;;
  *:--corpus=*) replay "${option#*=}" "$@" ;;
  esac
  before=$option
done
# shellcheck disable=SC2086 # The flags are meant to split into words.
attempt "$DISSENT" fuzz --out "$out" ${KNOWN:+--known "$KNOWN"} --time "${TIME:-60s}" --seed "${SEED:-1}" \
  $FUZZ_FLAGS "$@"
[ ! -d "$out" ] || summarize "$out"
exit $worst
