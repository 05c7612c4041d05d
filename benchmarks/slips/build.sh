#!/bin/bash
# Usage: build.sh SOURCE WORK [PATTERN]
# Links WORK/baseline, and WORK/NAME for each row of the tables here that PATTERN matches,
# from Debian's llvm-toolchain-19 SOURCE, llvm-19-dev and libpolly-19-dev. What exists is kept.
set -eu
here=$(dirname "$(realpath "$0")") source=$(realpath "$1") work=$(realpath -m "$2")
config=/usr/lib/llvm-19/bin/llvm-config
read -ra flags <<<"$($config --cxxflags) -w -DNDEBUG -fPIC"
read -ra libraries <<<"$($config --ldflags --link-static --libs all --system-libs | tr '\n' ' ')"

# Usage: compile FILE FOLDER OBJECT
compile() {
  [ -f "$3" ] || clang++-22 -O2 -gline-tables-only "${flags[@]}" -I"$2" -c "$1" -o "$3"
}

# Usage: link NAME TOOL OBJECT...
link() {
  mkdir -p "$work/$1/bin"
  [ -x "$work/$1/bin/$2" ] ||
    clang++-22 -fuse-ld=lld "$work/$2"/*.o "${@:3}" "$($config --libdir)/libLLVMOptDriver.a" \
      "${libraries[@]}" -lPolly -lPollyISL -o "$work/$1/bin/$2"
}

# The builds see a tree of their own, in which run.sh can hide the tests.
mkdir -p "$work"/{tree/llvm,objects,opt,llc}
cp -rn "$source"/llvm/{lib,tools} "$work/tree/llvm"
ln -sfn "$source/llvm/test" "$work/tests"
for main in opt/opt llc/llc llc/NewPMDriver; do
  compile "$work/tree/llvm/tools/$main.cpp" . "$work/$main.o"
done
cut -f4 "$here"/*.tsv | sort -u | while read -r file; do
  compile "$work/tree/$file" . "$work/objects/$(basename "$file" .cpp).o"
done
link baseline opt "$work"/objects/*.o
link baseline llc "$work"/objects/*.o

grep -hE "${3:-.}" "$here"/*.tsv |
  while IFS=$'\t' read -r name _ _ file line column length replacement; do
    original=$work/tree/$file stem=$(basename "$file" .cpp) tool=opt other=llc
    [[ $file != */CodeGen/* ]] || tool=llc other=opt
    start=$(($(head -n $((line - 1)) "$original" | wc -c) + column - 1))
    mkdir -p "$work/$name"
    {
      head -c $start "$original"
      printf %b "$replacement"
      tail -c +$((start + length + 1)) "$original"
    } >"$work/$name/$stem.cpp"
    compile "$work/$name/$stem.cpp" "$(dirname "$original")" "$work/$name/$stem.o"
    objects=("$work"/objects/*.o)
    link "$name" $tool "${objects[@]/#"$work/objects/$stem.o"/$work/$name/$stem.o}"
    ln -f "$work/baseline/bin/$other" "$work/$name/bin"
  done
