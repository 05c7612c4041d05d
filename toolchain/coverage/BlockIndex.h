//===- BlockIndex.h - Where a library's basic blocks begin ------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_COVERAGE_BLOCKINDEX_H
#define DISSENT_TOOLCHAIN_COVERAGE_BLOCKINDEX_H

#include "program/LLVM.h"

namespace llvm::object {
class ObjectFile;
} // namespace llvm::object

namespace dissent {

/// The link-time address of each basic block of \p Library, an x86-64 shared
/// object, in order. Finding them takes seconds, so they are kept in the user's
/// cache folder under the library's build id.
Expected<std::vector<uint32_t>> indexBlocks(const object::ObjectFile &Library);

/// In hex; "" if \p Library has none.
std::string buildIdOf(const object::ObjectFile &Library);

} // namespace dissent

#endif // DISSENT_TOOLCHAIN_COVERAGE_BLOCKINDEX_H
