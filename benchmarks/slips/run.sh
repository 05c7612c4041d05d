#!/bin/bash
# Usage: run.sh BUILD-FOLDER WORK MODE [PATTERN] [TIME]
# Tries the rows of the tables here that PATTERN matches, once build.sh has made them. MODE is
#   witness  checks that the slip gets its witness wrong, and the baseline does not;
#   suspects reduces the witness, without a baseline, and says where the edited function
#            ranks, which takes universal-ctags;
#   tests    fuzzes on one core until there is a regression or TIME (60s) is over;
#   hidden   does so without LLVM's tests;
#   right    fuzzes a right patch to the end, and shows the status and the focus.
set -eu
here=$(dirname "$(realpath "$0")") dissent=$(realpath "$1/bin/dissent") work=$(realpath "$2")
mode=$3 time=${5:-60s}

rm -f "$work/tree/llvm/test"
[ "$mode" = hidden ] || ln -s "$work/tests" "$work/tree/llvm/test"

grep -hE "${4:-.}" "$here"/*.tsv | while read -r name part _ file line _; do
  builds=(--llvm "$work/$name" --baseline "$work/$name/baseline") run=$work/$name/$mode
  witness=$here/witnesses/$name.ll
  # The audit says what the RUN line comes to.
  flags() {
    "$dissent" check --run-lines --json "${builds[@]}" "$witness" 2>/dev/null |
      sed 's/.*"flags":"\([^"]*\)".*/\1/'
  }
  if [ "$mode" = suspects ]; then
    rm -rf "$run"
    flags | xargs "$dissent" reduce --llvm "$work/$name" --jobs 1 --out "$run" "$witness" >"$run.log" 2>&1 || true
    edited=$(ctags -x --sort=no --kinds-c++=f --_xformat='%n %e %N' "$work/tree/$file" |
      awk -v line="$line" '$1 <= line && line <= $2 && $3 !~ /^__anon/ { name = $3 } END { print name }')
    named=$(sed -n 's/^      "function": "\(.*::\)\?\(.*\)",/\2/p' "$run"/findings/*/finding.json 2>/dev/null || true)
    echo "$name $part $edited ranks $(grep -nxm 1 "$edited" <<<"$named" | cut -d : -f 1 | grep . || echo nowhere) in: ${named//$'\n'/ }"
    continue
  fi
  if [ "$mode" = witness ]; then
    status=0
    flags | xargs "$dissent" check "${builds[@]}" "$witness" >"$run.log" 2>&1 || true
    grep -q ': mismatch' "$run.log" && ! grep -q excused: "$run.log" || status=1
    echo "$name $([ $status = 0 ] && echo shown || echo 'not shown')"
    continue
  fi
  rm -rf "$run"
  [ "$part" != refactoring ] || builds+=(--expect-no-change)
  fuzz=("$dissent" fuzz "${builds[@]}" --out "$run" --jobs 1 --seed 1 --time "$time")
  if [ "$mode" = right ]; then
    status=0
    "${fuzz[@]}" >"$run.log" 2>&1 || status=$?
    echo "$name ends with $status"
    grep -E '^(The focus|The patch|  .* ran: )' "$run.log"
    continue
  fi
  SECONDS=0 result=missed
  "${fuzz[@]}" >"$run.log" 2>&1 &
  while [ -n "$(jobs -r)" ] && [ "$result" = missed ]; do
    sleep 0.5
    for finding in "$run"/findings/*/finding.json; do
      if grep -qs '"baseline": "regression"' "$finding" && grep -q '"doubtful": false' "$finding"; then
        result="found in ${SECONDS}s: $(sed -n 's/^  "title": //p' "$finding")"
      fi
    done
  done
  kill $! 2>/dev/null || true
  wait
  echo "$name $result"
done
