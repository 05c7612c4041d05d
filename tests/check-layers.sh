#!/bin/sh
# Usage: check-layers.sh SOURCE-FOLDER
# Each folder may include only those before it. The linker would not notice.
set -eu
cd "$1"
set -- program interpreter toolchain oracles generators triage languages isolate fuzzers cli
status=0
# Nor would it notice two classes of one name, whose templates it would merge.
if grep -rl --include='*.h' '^namespace dissent {' "$@" |
  xargs grep -ohE '^(struct|class) \w+ [:{f]' | cut -d ' ' -f 2 | sort | uniq -d | grep .; then
  echo "Two headers define each of those."
  status=1
fi
while [ $# -gt 1 ]; do
  folder=$1
  shift
  for later in "$@"; do
    if grep -rn "#include \"$later/" "$folder"; then
      echo "$folder/ must not use $later/"
      status=1
    fi
  done
done
exit $status
