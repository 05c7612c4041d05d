#!/bin/sh
# Usage: lookalike.sh BUILD-FOLDER [RUNS] [TIME] [JOBS]
# Accepts the frequent fault of tests/plugin/Twins.cpp, and runs RUNS campaigns (10) of TIME (60s)
# with the rare fault beside it, which must be red for that one, and as many without, which must be green.
set -eu
build=$(realpath "$1") runs=${2:-10} time=${3:-60s} jobs=${4:-1}
dissent=$build/bin/dissent
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

echo 'define i32 @f(i32 %x) { %s = lshr i32 %x, 3  ret i32 %s }' >shift.ll
"$dissent" reduce shift.ll --load-pass-plugin="$build/lib/dissent-twins.so" --passes=twins --out first >/dev/null
"$dissent" accept first/findings/* --known known >/dev/null

# Usage: campaigns PLUGIN
campaigns() {
  for seed in $(seq "$runs"); do
    status=0
    "$dissent" fuzz --load-pass-plugin="$build/lib/dissent-$1.so" --passes=twins --known known \
      --jobs "$jobs" --time "$time" --seed "$seed" --out "$1-$seed" >/dev/null 2>&1 || status=$?
    firm=$(grep -ls '"doubtful": false' "$1-$seed"/findings/*/finding.json | wc -l)
    named=$(grep -ls '"function": "foldShiftByMasked"' "$1-$seed"/findings/*/finding.json | wc -l)
    hits=$(sed -n 's/^ *"mismatch": \([0-9]*\).*/\1/p' "$1-$seed/stats.json" | tail -n 1)
    printf '%-10s %4d %6d %10d %13d %14d\n' "$1" "$seed" $status "$hits" "$firm" "$named"
  done
}

echo "plugin     seed status mismatches firm findings name the fault"
campaigns twins-new &
campaigns twins
wait
