//===- SourceTree.h - Where a build of LLVM came from -----------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_SOURCETREE_H
#define DISSENT_TOOLCHAIN_SOURCETREE_H

#include "toolchain/Compiler.h"

namespace dissent {

/// The folder `llvm` of the source of \p Tools, or else of its baseline, if
/// that holds \p Part; otherwise "". It goes by CMake's cache, the folders
/// around the build, and its line tables.
std::string findSourceTree(const Compiler &Tools, StringRef Part);

/// The tests there of the optimizer and its analyses, and of the back ends of
/// \p Tools whose code can run here.
Flags listTests(StringRef Tree, const Compiler &Tools);

} // namespace dissent

#endif
