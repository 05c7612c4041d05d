#!/bin/bash
# Usage: build-asserting-llvm.sh SOURCE BUILD
# Builds opt and llc for X86 with assertions, from Debian's llvm-toolchain-19 SOURCE.
# To save time, only what a campaign runs most is optimized and has line tables.
set -eu

# CMake calls it again for each file.
if [ "$1" = --compile ]; then
  case ${!#} in
  */lib/Transforms/Instrumentation/* | */IPO/Attributor* | */IPO/OpenMP*) level=(-O0) ;;
  */lib/Analysis/* | */lib/Transforms/* | */lib/IR/* | */lib/AsmParser/* | */lib/Bitcode/Reader/* | \
    */DAGCombiner.cpp | */SelectionDAG.cpp) level=(-O1 -gline-tables-only) ;;
  */lib/Support/* | */lib/TableGen/* | */lib/Bitstream/*) exec "${@:2}" -O1 ;;
  *) level=(-O0) ;;
  esac
  # A few files have names of their own that the precompiled headers declare too.
  "${@:2}" "${level[@]}" -include-pch "common${level[0]}.pch" 2>/dev/null || exec "${@:2}" "${level[@]}"
  exit
fi

cmake -G Ninja -S "$1/llvm" -B "$2" -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE= \
  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 -DLLVM_USE_LINKER=lld \
  -DCMAKE_CXX_COMPILER_LAUNCHER="$(realpath "$0");--compile" -DLLVM_ENABLE_WARNINGS=OFF \
  -DLLVM_ENABLE_ASSERTIONS=ON -DLLVM_TARGETS_TO_BUILD=X86 \
  -DLLVM_INCLUDE_{TESTS,BENCHMARKS,EXAMPLES,DOCS}=OFF
cd "$2"
ninja intrinsics_gen vt_gen
if [ ! -f common.h ]; then
  printf '#include "llvm/%s.h"\n' IR/{DebugInfoMetadata,Dominators,IRBuilder,IntrinsicInst,Module,PassManager} \
    Analysis/{AliasAnalysis,LoopInfo,ScalarEvolution,TargetLibraryInfo,TargetTransformInfo} \
    CodeGen/{MachineFunctionPass,MachineInstrBuilder,MachineRegisterInfo,TargetInstrInfo,TargetLowering} \
    Support/{CommandLine,Debug,FormatVariadic} >common.h
  read -ra compile < <(ninja -t commands -s lib/IR/CMakeFiles/LLVMCore.dir/Use.cpp.o | sed 's/.* --compile //; s/ -MD .*//')
  for level in -O0 -O1; do
    "${compile[@]}" $level -fpch-instantiate-templates -xc++-header common.h -o common$level.pch
  done
fi
ninja opt llc
