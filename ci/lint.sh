#!/bin/sh
# Checks all code, tests too. Needs a built build/checked.
set -eu
cd "$(dirname "$0")/.."

# With a file as its argument, it tidies that file, unless the same text and
# headers have passed before.
if [ $# -gt 0 ]; then
  cache=${XDG_CACHE_HOME:-$HOME/.cache}/dissent/tidy
  key=$({
    clang-tidy-22 --version
    clang++-22 -MM -MG -nostdinc -I. -w "$1" 2>/dev/null | tr ' ' '\n' | grep '^[a-z].*\.\(h\|cpp\)$' |
      grep -v '^llvm' | xargs git ls-files .clang-tidy program/LLVM.h | xargs cat "$1"
  } | sha256sum | cut -c 1-32)
  [ -f "$cache/$key" ] && exit
  clang-tidy-22 -p build/checked --quiet "$1"
  mkdir -p "$cache"
  exec touch "$cache/$key"
fi

git ls-files -z '*.cpp' '*.h' ':!corpus/findings' | xargs -0 clang-format-22 --dry-run --Werror
git ls-files -z '*.sh' .ci/run tests/lit/Inputs/exits tests/lit/Inputs/await tests/lit/Inputs/quirky-llvm \
  tests/lit/Inputs/patched-llvm \
  ':!corpus' ':!tests/released' | xargs -0 shellcheck -x
git ls-files -z '*.py' | xargs -0 flake8 --max-line-length=88 --extend-ignore=E203
git ls-files -z '*.py' | xargs -0 mypy --strict --cache-dir=/dev/null
PATH=$PATH:${XDG_CACHE_HOME:-$HOME/.cache}/dissent/actionlint/bin
if command -v actionlint >/dev/null; then
  actionlint
else
  echo "The workflows go unchecked: install actionlint, or micromamba to fetch it."
fi
git ls-files -z '*.cpp' ':!corpus' | xargs -0 -n 1 -P "$(nproc)" ci/lint.sh
echo "Lint is clean."
