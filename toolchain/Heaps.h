//===- Heaps.h - Other allocators for the compiler --------------*- C++ -*-===//
//
// A sanitizer sees nothing of a stock LLVM's own loads and stores, but an
// allocator needs no rebuild. Both of these are Scudo, from compiler-rt,
// preloaded into the tool.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_HEAPS_H
#define DISSENT_TOOLCHAIN_HEAPS_H

#include "program/Case.h"

namespace dissent {

enum class HeapKind : uint8_t {
  Usual,
  /// Each small block has a page of its own between two guard pages, and a
  /// freed page stays closed until chance picks it again.
  Guarded,
  /// Blocks lie in a new random order each time, and start with a pattern.
  Shuffled
};

/// Scudo as a shared library; or "".
const std::string &scudoLibrary();
std::map<std::string, std::string> heapEnvironment(HeapKind Kind);
/// `env` and those variables, to go before a command; none for the usual heap.
Flags heapCommand(HeapKind Kind);

/// What a guard page has caught, such as "use after free"; or "".
std::string findHeapError(StringRef Errors);
/// The running pass, and the stacks of the access, the release and the
/// allocation, short and demangled.
std::string tidyHeapReport(StringRef Errors);

} // namespace dissent

#endif
