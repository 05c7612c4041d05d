#!/bin/sh
# Builds the libFuzzer targets into $OUT with $CXX, $CXXFLAGS and
# $LIB_FUZZING_ENGINE, together with all that they need on another machine.
# Further arguments go to CMake, such as -DLLVM_DIR=...
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
build=${WORK:-$root/build}/oss-fuzz

# LLVM's packages use libstdc++, and Dissent has no RTTI for the vptr check.
CXXFLAGS="$(echo "${CXXFLAGS:-}" | sed 's/-stdlib=libc++//g') -fno-sanitize=vptr"
export CXXFLAGS
# shellcheck disable=SC2016 # The loader expands it.
cmake -S "$root" -B "$build" -G Ninja -DBUILD_TESTING=OFF -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG \
  -DCMAKE_BUILD_RPATH='$ORIGIN/lib' -DCMAKE_EXE_LINKER_FLAGS=-Wl,--disable-new-dtags "$@"
cmake --build "$build" --target fuzzers

mkdir -p "$OUT/lib"
ldd "$OUT/opt-fuzzer" | awk '$3 ~ /^\// && $1 !~ /^lib(c|m|dl|rt|pthread|resolv)\.so/ { print $3 }' |
  xargs cp -n -t "$OUT/lib"
for seeds in "$root"/corpus/seeds/*/; do
  (cd "$seeds" && cmake -E tar cf "$OUT/$(basename "$seeds")-fuzzer_seed_corpus.zip" --format=zip .)
done
