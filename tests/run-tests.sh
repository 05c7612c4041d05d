#!/bin/sh
# Usage: run-tests.sh PRESET
# Runs the tests of a built preset, and ends by naming each that was skipped.
cd "$(dirname "$0")/.." || exit 2
ctest --preset "$1"
status=$?
awk '
  /^[0-9]+\/[0-9]+ Test: / { sub(/^[^:]*: /, ""); name = $0 }
  explained { print "  " name ": " $0; ++count; explained = 0 }
  /: Skipped$/ { explained = 1 }
  sub(/^skipped: /, "") { print "  " name ": " $0; ++count }
  BEGIN { print "Skipped tests:" }
  END { if (!count) print "  none" }
' "build/$1/Testing/Temporary/LastTest.log"
exit $status
