#!/bin/bash
# Usage: kills.sh BUILD-FOLDER [ROUNDS]
# Kills fuzz, reduce and merge in turn, at random moments. After each kill, every finding
# must still be there and open, no process or scratch folder may be left, and a merge
# that is run again must give what one without a kill gives.
set -eu
dissent=$(realpath "$1")/bin/dissent
findings=$(cd "$(dirname "$0")/../corpus/findings" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir scratch
RANDOM=1

# Usage: kill_within MILLISECONDS COMMAND...
kill_within() {
  KILLED_BY=$work TMPDIR=$work/scratch "$dissent" "${@:2}" >/dev/null 2>&1 &
  sleep "$((RANDOM % $1))e-3"
  kill -KILL $! 2>/dev/null || true
  wait $! 2>/dev/null || hit=$((hit + ($? == 137)))
  sleep 0.3
  if grep -qsxzF "KILLED_BY=$work" /proc/[0-9]*/environ || [ -n "$(ls scratch)" ]; then
    left=$((left + 1))
  fi
}
counts() { grep -h '^  "\(functions\|hits\)"' "$1"/stats.json "$1"/findings/*/finding.json; }

hit=0 left=0 lost=0 broken=0 twice=0
mkdir old && cp -R "$findings" old/findings
"$dissent" fuzz --out run --time 5s --jobs 1 --generator float >/dev/null 2>&1 || true
mapfile -t cases < <(grep -l '"stage": "opt"' "$findings"/*/finding.json)
for round in $(seq "${2:-200}"); do
  before=$(find . -path '*/findings/*' -name finding.json -not -path './all/*')
  case $((round % 3)) in
  0) kill_within 3000 fuzz --out run --seed "$round" --time 1h --jobs 1 --generator float --generator memory ;;
  1) kill_within 1500 reduce "${cases[RANDOM % 6]%/*}/original.ll" --out reduced --jobs 1 ;;
  2)
    rm -rf all whole
    kill_within 150 merge old run --out all
    "$dissent" merge old run --out all >/dev/null
    "$dissent" merge old run --out whole >/dev/null
    [ "$(counts all)" = "$(counts whole)" ] || twice=$((twice + 1))
    ;;
  esac
  for file in $before; do
    [ -f "$file" ] || lost=$((lost + 1))
  done
  for folder in run reduced; do
    [ ! -d $folder ] || [ -z "$("$dissent" report $folder 2>&1 >/dev/null)" ] || broken=$((broken + 1))
  done
done
echo "$hit kills hit a running command. $lost findings lost; $broken folders damaged;" \
  "$twice merges miscounted; $left times something was left."
