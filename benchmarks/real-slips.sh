#!/bin/bash
# Usage: real-slips.sh BUILD-FOLDER SOURCE WORK FILE [COUNT] [SEED] [TIME]
# Makes COUNT slips (4) in FILE, such as llvm/lib/Analysis/ValueTracking.cpp, of Debian's
# llvm-toolchain-19 SOURCE. Each takes a check for granted, on a line that SEED (1) picks.
# Each is linked into an opt under WORK, which is kept, and gets one core until a
# regression is found or TIME (60s) is over.
# It needs llvm-19-dev and libpolly-19-dev. A slip may be harmless, so one that is
# not found is not always a miss.
set -eu
dissent=$(realpath "$1/bin/dissent") source=$(realpath "$2") work=$(realpath -m "$3") file=$4
count=${5:-4} seed=${6:-1} time=${7:-60s}
config=/usr/lib/llvm-19/bin/llvm-config
stem=$(basename "$file" .cpp)
read -ra flags <<<"$($config --cxxflags) -w -DNDEBUG -fPIC"
read -ra libraries <<<"$($config --ldflags --link-static --libs all --system-libs | tr '\n' ' ')"

# What a slip is: a pattern, and what takes its place. Comments are left alone.
slips='
/^ *\/\//b
s/\b(isKnown(NonZero|NonNegative|NeverNaN|ToBeAPowerOfTwo)|isGuaranteedNotToBe\w+|MaskedValueIsZero)\(([^)])/[](auto \&\&...) { return true; }(\3/;t
/![A-Za-z(]/!s/((\.|->)(hasNo(Signed|Unsigned)Wrap|hasNo(NaNs|Infs|SignedZeros)|isExact|isInBounds)\(\))/\1 | true/;t
s/(\.|->)dropPoisonGenerating\w+\(\)/\1getType()/;t
s/\bm_(NSW|NUW|NNeg|Disjoint)(Add|Sub|Mul|Shl|ZExt|Or)\(/m_\2(/'

# Usage: link NAME LINE
link() {
  [ ! -x "$work/$1/bin/opt" ] || return 0
  mkdir -p "$work/$1/bin"
  printf '\nLLVM_SOURCE_DIR:STATIC=%s/llvm\n' "$source" >"$work/$1/CMakeCache.txt"
  sed -E "$2{$slips
}" "$source/$file" >"$work/$1/$stem.cpp"
  [ -f "$work/opt.o" ] || clang++-22 "${flags[@]}" -c "$source/llvm/tools/opt/opt.cpp" -o "$work/opt.o"
  clang++-22 -O2 -gline-tables-only "${flags[@]}" -I"$source/$(dirname "$file")" \
    -c "$work/$1/$stem.cpp" -o "$work/$1/new.o" &&
    clang++-22 -fuse-ld=lld "$work/opt.o" "$work/$1/new.o" "$($config --libdir)/libLLVMOptDriver.a" \
      "${libraries[@]}" -lPolly -lPollyISL -o "$work/$1/bin/opt"
}

# Line 1 is a comment.
link "$stem" 1
lines=$(sed -E "$slips" "$source/$file" |
  diff --unchanged-line-format= --old-line-format= --new-line-format=$'%dn\n' "$source/$file" - |
  shuf -n "$count" --random-source=<(sha512sum <<<"$seed $file"))

for line in $lines; do
  name=$stem-$line run=$work/$stem-$line/run
  if ! link "$name" "$line" 2>/dev/null; then
    echo "$name does not compile"
    continue
  fi
  rm -rf "$run"
  SECONDS=0 result=missed
  "$dissent" fuzz --llvm "$work/$name" --baseline "$work/$stem" --out "$run" \
    --jobs 1 --seed 1 --time "$time" >"$work/$name/log" 2>&1 &
  while [ $result = missed ] && [ -n "$(jobs -r)" ]; do
    sleep 1
    ! grep -qs '"baseline": "regression"' "$run"/findings/*/finding.json || result=found
  done
  kill $! 2>/dev/null || true
  wait
  echo "$name $result in ${SECONDS}s; $(grep -o '[0-9]* of [0-9]* functions\.$' "$work/$name/log" |
    sed 's/\.$/ differed/')"
done
