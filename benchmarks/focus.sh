#!/bin/sh
# Usage: focus.sh BUILD-FOLDER TIME [OPTION...]
# Prints for five seeds when a one-core campaign with those options has stored a
# finding for the one wrong fold of dissent-folds.so.
set -eu
build=$1 time=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for seed in 1 2 3 4 5; do
  "$build/bin/dissent" fuzz --out "$work/$seed" --jobs 1 --time "$time" --seed $seed \
    --load-pass-plugin="$build/lib/dissent-folds.so" --passes=folds "$@" >/dev/null &
  start=$(date +%s%N) result=missed
  while kill -0 $! 2>/dev/null; do
    if ls "$work/$seed"/findings/folds-* >/dev/null 2>&1; then
      result="found after $((($(date +%s%N) - start) / 1000000)) ms"
      kill $!
      break
    fi
    sleep 0.1
  done
  wait $! || true
  echo "seed $seed: $result"
done
