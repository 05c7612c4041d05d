//===- Native.h - Linking compiled code -------------------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_NATIVE_H
#define DISSENT_TOOLCHAIN_NATIVE_H

#include "toolchain/process/Process.h"

namespace dissent {

/// compiler-rt's builtins for this machine, or "". libgcc 12 lacks the helpers
/// for bfloat.
const std::string &builtinsLibrary();
/// Any file of the linked LLVM's compiler-rt, for this machine; or "".
std::string findRuntimeLibrary(StringRef Name, StringRef Extension);

/// Why code for \p Target cannot run here, or "" if it can.
std::string whyNotRunnable(const Triple &Target);
/// Whether a C library for \p Target is installed.
bool hasCLibrary(const Triple &Target);

/// What a program is linked with. On this machine it is at least the C library.
enum class Libraries : uint8_t { None, C, Cxx };

/// The options with which Clang links a program that runs here.
Flags linkArguments(const Triple &Target, Libraries With);
ProcessResult linkProgram(const Triple &Target, const Flags &Objects,
                          Libraries With, const std::string &Output);

} // namespace dissent

#endif
