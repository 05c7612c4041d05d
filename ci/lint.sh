#!/bin/sh
# Checks all code, tests too. Needs a configured build/.
set -eu
cd "$(dirname "$0")/.."

git ls-files -z '*.cpp' '*.h' | xargs -0 clang-format-22 --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
# clang-tidy reads the precompiled header and the generated files.
cmake --build --preset all
git ls-files -z '*.cpp' | xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 -p build --quiet
echo "Lint is clean."
