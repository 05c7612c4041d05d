//===- SourceTree.h - Where a build of LLVM came from -----------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_SOURCETREE_H
#define DISSENT_TOOLCHAIN_SOURCETREE_H

#include "toolchain/Compiler.h"

namespace dissent {

/// The folder `llvm/test/Transforms` of the source that \p Tools was built
/// from, by its CMakeCache.txt, its place or its line tables; or "".
std::string findOptimizerTests(const Compiler &Tools);

} // namespace dissent

#endif
