#!/bin/sh
# Usage: own-build.sh BUILD-FOLDER SECONDS
# Prints the functions that one guided campaign judges with the linked LLVM, with
# Debian's opt, with an opt that is linked from the static archives, and with
# a baseline.
set -eu
dissent=$(realpath "$1/bin/dissent") time=$2 bin=/usr/lib/llvm-22/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir -p static/bin
cat >main.cpp <<'END'
#include "llvm/ADT/ArrayRef.h"
#include <functional>
namespace llvm { class PassBuilder; }
extern "C" int optMain(int, char **, llvm::ArrayRef<std::function<void(llvm::PassBuilder &)>>);
int main(int Count, char **Words) { return optMain(Count, Words, {}); }
END
# shellcheck disable=SC2046
$bin/clang++ -fuse-ld=lld main.cpp $($bin/llvm-config --cxxflags --ldflags) -o static/bin/opt \
  "$($bin/llvm-config --libdir)"/libLLVMOptDriver.a $($bin/llvm-config --link-static --libs all --system-libs) \
  -lPolly -lPollyISL

judged() {
  rm -rf run
  "$dissent" fuzz --out run --time "$time" --jobs 1 --seed 1 --generator cfg --generator loops \
    --passes='default<O2>' --optimizer-only "$@" >log || true
  grep -h unguided log >&2 || true
  # One reduction would take much of so short a run.
  awk -F '[:,]' -v time="$time" '/^  "functions"/ { count = $2 } /^    "triage"/ { triage = $2 }
    END { printf "%d functions a second, without %.1f s of triage", count / (time - triage), triage }' run/stats.json
}
"$dissent" doctor --llvm static >/dev/null # Indexes its blocks.
echo "linked: $(judged)"
echo "shared: $(judged --llvm 22)"
echo "static: $(judged --llvm "$work/static")"
echo "shared, and a baseline: $(judged --llvm 22 --baseline "$work/static")"
echo "linked, and a baseline: $(judged --baseline 22)"
