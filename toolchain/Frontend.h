//===- Frontend.h - From C to unoptimized IR --------------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_FRONTEND_H
#define DISSENT_TOOLCHAIN_FRONTEND_H

#include "toolchain/Compiler.h"

namespace dissent {

/// The folder of csmith.h, or "".
std::string csmithIncludeFolder();

/// The Clang of \p Tools, or else the linked LLVM's; or "".
std::string findClang(const Compiler &Tools);

/// The options that make Clang write the IR that its optimizer would start
/// from, with lifetime markers and type-based alias information.
Flags frontendArguments(const Setup &How);

/// Whether \p How holds a whole `clang -cc1` command line, as a crash script
/// does. Such a case is only compiled, and gets no module.
inline bool isRawInvocation(const Setup &How) {
  return !How.DriverFlags.empty() && How.DriverFlags.front() == "-cc1";
}

/// Sets \p C's module from its source. Failing that, the result says why.
/// \p Path, if the source has one, names it in diagnostics and finds its
/// headers.
Compiled runFrontend(const Compiler &Tools, Case &C, StringRef Path = "");

} // namespace dissent

#endif
