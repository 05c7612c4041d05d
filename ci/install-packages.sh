#!/bin/sh
# Installs the Debian packages that are missing. Give "test", "lint" or "package"
# to add what those need, "targets" for Fortran and the emulated machines, or
# "slips" for benchmarks/slips.
set -eu

packages="ca-certificates cmake ninja-build ccache g++ binutils clang-22 lld-22
  llvm-22 llvm-22-dev llvm-22-tools libpolly-22-dev libclang-rt-22-dev libzstd-dev
  zlib1g-dev libcli11-dev libseccomp-dev libz3-dev libgtest-dev libgmock-dev
  libbenchmark-dev csmith libcsmith-dev"
targets="flang-22 gfortran qemu-user"
for machine in arm64 riscv64 armhf s390x i386 ppc64el mips mipsel; do
  targets="$targets libc6-dev-$machine-cross libgcc-12-dev-$machine-cross"
done
case ${1:-} in
targets) packages="$packages $targets" ;;
test) packages="$packages $targets llvm-16 clang-16 libclang-rt-16-dev llvm-19 clang-19 flang-19 cvise valgrind chromium python3 git
  slurmctld slurmd slurm-client munge" ;;
slips) packages="$packages llvm-19-dev libpolly-19-dev universal-ctags" ;;
package) packages="$packages dpkg-dev file" ;;
lint) packages="$packages clang-format-22 clang-tidy-22 shellcheck git flake8 mypy" ;;
esac

# Debian has no actionlint.
actionlint=${XDG_CACHE_HOME:-$HOME/.cache}/dissent/actionlint
if [ "${1:-}" = lint ] && [ ! -d "$actionlint/bin" ] && command -v micromamba >/dev/null; then
  micromamba create -y -q -p "$actionlint" -c conda-forge actionlint
fi

missing=
for package in $packages; do
  dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing"
sudo=
[ "$(id -u)" -eq 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086 # The list is meant to split into words.
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
