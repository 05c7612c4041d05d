#!/bin/bash
# Usage: build.sh SOURCE WORK [PATTERN]
# For each row of the tables here that PATTERN matches, links WORK/NAME with the edited file, and
# WORK/NAME/baseline with that file as it was; and WORK/together with all their edits of opt. It needs
# Debian's llvm-toolchain-19 SOURCE, and `ci/install-packages.sh slips`. What exists is kept.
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
  # As in a build tree, the archives say which library each function is from.
  ln -sfn "$($config --libdir)" "$1/lib"
  [ -x "$1/bin/$2" ] ||
    clang++-22 -fuse-ld=lld "$work/$2"/*.o "${@:3}" "$($config --libdir)/libLLVMOptDriver.a" \
      "${libraries[@]}" -lPolly -lPollyISL -o "$1/bin/$2"
}

# Usage: edit FILE [LINE COLUMN LENGTH REPLACEMENT]...
edit() {
  local file=$1 copied=0 start
  shift
  while [ $# != 0 ]; do
    start=$(($(head -n $(($1 - 1)) "$file" | wc -c) + $2 - 1))
    head -c $start "$file" | tail -c +$((copied + 1))
    printf %b "$4"
    copied=$((start + $3))
    shift 4
  done
  tail -c +$((copied + 1)) "$file"
}

# The builds see a tree of their own, in which run.sh can hide the tests.
mkdir -p "$work"/{tree/llvm,opt,llc}
cp -rn "$source"/llvm/{lib,tools} "$work/tree/llvm"
if [ ! -d "$work/tests" ]; then
  cp -rs "$source/llvm/test" "$work/tests"
  # The tests that came with a fix would give it away: some functions, or a whole file.
  sed -n 's/^; test: //p' "$here"/witnesses/*.ll | while read -r test functions; do
    [ -n "$functions" ] || rm -f "$work/tests/$test"
    for function in $functions; do
      [ ! -f "$work/tests/$test" ] || sed -i "/^define .*@$function(/,/^}/d" "$work/tests/$test"
    done
  done
fi
for main in opt/opt llc/llc llc/NewPMDriver; do
  compile "$work/tree/llvm/tools/$main.cpp" . "$work/$main.o"
done
link "$work/stock" opt
link "$work/stock" llc

grep -hE "${3:-.}" "$here"/*.tsv |
  while IFS=$'\t' read -ra row; do
    name=${row[0]} file=${row[3]}
    original=$work/tree/$file stem=$(basename "$file" .cpp) tool=opt other=llc
    [[ $file != */CodeGen/* && $file != */Target/* ]] || tool=llc other=opt
    old=$work/baselines/$stem new=$work/$name
    mkdir -p "$old" "$new"
    edit "$original" "${row[@]:4}" >"$new/$stem.cpp"
    compile "$new/$stem.cpp" "$(dirname "$original")" "$new/$stem.o"
    compile "$original" . "$old/$stem.o"
    for build in "$old" "$new"; do
      link "$build" $tool "$build/$stem.o"
      ln -f "$work/stock/bin/$other" "$build/bin"
    done
    ln -sfn "$old" "$new/baseline"
  done

# Of two rows that edit one line, the first counts.
together=$work/together
mkdir -p "$together"
grep -hE "${3:-.}" "$here"/{blind,fixes,slips}.tsv | grep -vE '/(CodeGen|Target)/' |
  awk -F '\t' '!taken[$4, $5]++' >"$together/rows.tsv"
cut -f 4 "$together/rows.tsv" | sort -u | while read -r file; do
  stem=$together/$(basename "$file" .cpp)
  readarray -t edits < <(grep -F "$file" "$together/rows.tsv" | cut -f 5- | tr '\t' '\n' |
    paste - - - - | sort -k 1,1n -k 2,2n | tr '\t' '\n')
  edit "$work/tree/$file" "${edits[@]}" >"$stem.cpp"
  compile "$stem.cpp" "$(dirname "$work/tree/$file")" "$stem.o"
done
link "$together" opt "$together"/*.o
