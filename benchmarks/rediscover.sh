#!/bin/sh
# Usage: rediscover.sh DISSENT CAMPAIGN [RELEASE]
# Says which known bugs of RELEASE (22) a campaign has found: those whose
# reproducer one of its findings accounts for, by its cure or its signature.
set -eu
dissent=$1 campaign=$2 release=${3:-22} found=0 total=0
[ "$release" = 22 ] || llvm=--llvm=$release
for file in "$(dirname "$0")"/../corpus/regression/known-bugs/*.ll; do
  grep -q "^; bad:.*\\b$release\\b" "$file" || continue
  total=$((total + 1))
  # The header's flags are quoted as for a shell.
  if output=$(sed -n 's/^; flags: //p' "$file" | xargs "$dissent" check "$file" --known "$campaign" ${llvm:+"$llvm"}); then
    found=$((found + 1))
    echo "${file##*/}: $(echo "$output" | grep -i -m 1 'known as')"
  else
    echo "${file##*/}: missed"
  fi
done
echo "$found of $total"
