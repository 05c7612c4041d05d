#!/bin/bash
# Usage: build.sh SOURCE WORK [PATTERN]
# For each row of the tables here that PATTERN matches, links WORK/NAME with the edited file, and
# WORK/NAME/baseline with that file as it was. It needs Debian's llvm-toolchain-19 SOURCE,
# llvm-19-dev and libpolly-19-dev. What exists is kept.
set -eu
here=$(dirname "$(realpath "$0")") source=$(realpath "$1") work=$(realpath -m "$2")
config=/usr/lib/llvm-19/bin/llvm-config
read -ra flags <<<"$($config --cxxflags) -w -DNDEBUG -fPIC"
read -ra libraries <<<"$($config --ldflags --link-static --libs all --system-libs | tr '\n' ' ')"

# Usage: compile FILE FOLDER OBJECT
compile() {
  [ -f "$3" ] || clang++-22 -O2 -gline-tables-only "${flags[@]}" -I"$2" -c "$1" -o "$3"
}

# Usage: link FOLDER TOOL OBJECT...
link() {
  mkdir -p "$1/bin"
  [ -x "$1/bin/$2" ] ||
    clang++-22 -fuse-ld=lld "$work/$2"/*.o "${@:3}" "$($config --libdir)/libLLVMOptDriver.a" \
      "${libraries[@]}" -lPolly -lPollyISL -o "$1/bin/$2"
}

# The builds see a tree of their own, in which run.sh can hide the tests.
mkdir -p "$work"/{tree/llvm,opt,llc}
cp -rn "$source"/llvm/{lib,tools} "$work/tree/llvm"
ln -sfn "$source/llvm/test" "$work/tests"
for main in opt/opt llc/llc llc/NewPMDriver; do
  compile "$work/tree/llvm/tools/$main.cpp" . "$work/$main.o"
done
link "$work/stock" opt
link "$work/stock" llc

grep -hE "${3:-.}" "$here"/*.tsv |
  while IFS=$'\t' read -r name _ _ file line column length replacement; do
    original=$work/tree/$file stem=$(basename "$file" .cpp) tool=opt other=llc
    [[ $file != */CodeGen/* && $file != */Target/* ]] || tool=llc other=opt
    old=$work/baselines/$stem new=$work/$name
    start=$(($(head -n $((line - 1)) "$original" | wc -c) + column - 1))
    mkdir -p "$old" "$new"
    {
      head -c $start "$original"
      printf %b "$replacement"
      tail -c +$((start + length + 1)) "$original"
    } >"$new/$stem.cpp"
    compile "$new/$stem.cpp" "$(dirname "$original")" "$new/$stem.o"
    compile "$original" . "$old/$stem.o"
    for build in "$old" "$new"; do
      link "$build" $tool "$build/$stem.o"
      ln -f "$work/stock/bin/$other" "$build/bin"
    done
    ln -sfn "$old" "$new/baseline"
  done
