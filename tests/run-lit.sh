#!/bin/sh
# Usage: run-lit.sh LIT FILE OPTION...
# Runs one test of tests/lit. Exits with 77 to skip, and says why.
lit=$1 file=$2
shift 2
output=$("$lit" -v "$file" "$@" 2>&1)
status=$?
echo "$output"
case $output in *UNSUPPORTED:*)
  echo "skipped: it needs $(sed -n 's/.*REQUIRES: *//p' "$file")"
  exit 77 ;;
esac
exit $status
