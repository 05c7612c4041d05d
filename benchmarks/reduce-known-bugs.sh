#!/bin/bash
# Usage: reduce-known-bugs.sh DISSENT
# Links each regression case that fails on LLVM 22 into a large Csmith program,
# reduces that, and prints the culprit, the size and the CPU time.
set -eu
dissent=$(realpath "$1")
cases=$(realpath "$(dirname "$0")/../corpus/regression/known-bugs")
bin=/usr/lib/llvm-22/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

csmith --seed 4 --no-argc >host.c
$bin/clang -w -O2 -Xclang -disable-llvm-passes -I/usr/include/csmith -Dmain=host_main \
  -S -emit-llvm host.c -o host.ll
echo "The host program has $(wc -l <host.ll) lines of IR."
cat >main.ll <<'END'
declare i32 @host_main()
declare i32 @case_main()
define i32 @main() {
  call i32 @host_main()
  %status = call i32 @case_main()
  ret i32 %status
}
END

TIMEFORMAT='%U+%S'
grep -lE '^; bad:.* 22' "$cases"/*.ll | while read -r file; do
  sed 's/@main(/@case_main(/' "$file" >case.ll
  $bin/llvm-link -S --suppress-warnings host.ll case.ll main.ll -o linked.ll
  eval "set -- $(sed -n 's/^; flags: //p' "$file")"
  rm -rf out
  seconds=$({ time "$dissent" reduce "$@" linked.ll --out out >log 2>&1; } 2>&1) || cat log
  echo "$(basename "$file" .ll) ${seconds}s" \
    "$(grep -hE '^  "(culprit|instructions|symptom)"' out/findings/*/finding.json | tr -d ' \n')"
done
