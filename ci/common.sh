# shellcheck shell=sh
# What the continuous scripts share. Each of these may be set from outside.
root=$(cd "$(dirname "$0")/.." && pwd)
: "${DISSENT:=$root/build/bin/dissent}"
: "${KNOWN:=$root/corpus/findings}"
# For `dissent fuzz` alone, such as --generator or --jobs. Split at spaces.
: "${FUZZ_FLAGS:=}"

# A team that has accepted nothing yet has no such folder: git keeps no empty one.
if [ ! -e "$KNOWN" ]; then
  echo "There is no $KNOWN, so no finding is known." >&2
  KNOWN=
fi

# Usage: summarize CAMPAIGN
summarize() {
  "$DISSENT" report "$1" ${KNOWN:+--known "$KNOWN"} --markdown "$1/summary.md" --junit "$1/junit.xml"
  [ -z "${GITHUB_STEP_SUMMARY:-}" ] || cat "$1/summary.md" >>"$GITHUB_STEP_SUMMARY"
}
