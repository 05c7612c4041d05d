//===- Frontend.h - Clang, as a case's user calls it ------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_FRONTEND_H
#define DISSENT_TOOLCHAIN_FRONTEND_H

#include "toolchain/Compiler.h"

namespace dissent {

/// The folder of csmith.h, or "".
std::string csmithIncludeFolder();
/// The Clang of \p Tools, or else the linked LLVM's; or "".
std::string findClang(const Compiler &Tools);

/// Whether \p How holds a whole `clang -cc1` command line, as a crash script
/// does. Such a case is only compiled, and gets no module.
inline bool isRawInvocation(const Setup &How) {
  return !How.DriverFlags.empty() && How.DriverFlags.front() == "-cc1";
}
/// Whether \p Path is of the system or of a compiler, and not the user's own.
bool isSystemHeader(StringRef Path);
/// Whether any file of \p C is C++.
bool hasCxx(const Case &C);

/// The user's own command, without files and without what it is to write.
Flags driverArguments(const Compiler &Tools, const Setup &How);
/// The same for IR that calls the C library as the reference knows it. Unless
/// \p Optimized, that is the IR which the optimizer would start from.
Flags frontendArguments(const Compiler &Tools, const Setup &How,
                        bool Optimized = false);

/// Runs Clang with \p Arguments on the source of \p C. It writes to its output.
Compiled compileSource(const Compiler &Tools, const Case &C, Flags Arguments);
/// Has \p Driver, which is Clang or GCC with its options, make the program
/// \p Output of all the files of \p C, and of \p Objects.
Compiled buildSource(const Compiler &Tools, const Case &C, Flags Driver,
                     const Flags &Objects, const std::string &Output);

/// Fails if the source of \p C includes or embeds a file that is neither under
/// its own folder, nor under one that Clang searches with the options \p Given.
/// What is made of a stranger's file may be published.
Error checkStaysInFolder(const Compiler &Tools, const Case &C,
                         const Setup &Given);

/// All the files of \p C as one module, in \p Context. Failing that, the result
/// says why.
Compiled lowerSource(const Compiler &Tools, const Case &C, bool Optimized,
                     LLVMContext &Context, std::unique_ptr<Module> &Result);
/// Sets \p C's module from its source.
Compiled runFrontend(const Compiler &Tools, Case &C);

} // namespace dissent

#endif
