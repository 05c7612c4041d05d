#!/bin/sh
# Usage: planted-faults.sh BUILD-FOLDER
# Gives a one-core campaign 20 s to find each of sixteen planted slips, and prints
# when it did.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for fault in drop-freeze duplicate-freeze push-freeze spread-phi-flags phi-nsz serial-phis \
  swap-phi cast-offset disjoint-spaces speculate regroup-nsw negate-nsw \
  drop-volatile weaken-ordering sink-store one-value; do
  "$1/bin/dissent" fuzz --out "$work/$fault" --jobs 1 --time 20s --seed 1 \
    --load-pass-plugin="$1/lib/dissent-faults.so" --passes=fault-$fault >/dev/null &
  start=$(date +%s) result=missed
  while kill -0 $! 2>/dev/null; do
    if ls "$work/$fault"/findings/fault-* >/dev/null 2>&1; then
      result="found after $(($(date +%s) - start)) s"
      kill $!
      break
    fi
    sleep 0.2
  done
  wait $! || true
  echo "$fault: $result"
done
