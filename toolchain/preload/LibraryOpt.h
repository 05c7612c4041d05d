//===- LibraryOpt.h - An opt made of LLVM's C API ---------------*- C++ -*-===//
//
// Vendors ship Clang and a shared LLVM, but no opt. Inside that Clang, the
// preloaded library can call the C API, which stays the same from release to
// release.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_PRELOAD_LIBRARYOPT_H
#define DISSENT_TOOLCHAIN_PRELOAD_LIBRARYOPT_H

namespace dissent {

/// As the first argument, it turns the tool into this opt.
constexpr char LibraryOptFlag[] = "--dissent-opt";

/// Takes `-passes=`, `-mcpu=`, `-mattr=`, `-verify-each` and LLVM's own
/// options. Reads the standard input, and writes bitcode.
int libraryOpt(int Count, char **Words);

} // namespace dissent

#endif
