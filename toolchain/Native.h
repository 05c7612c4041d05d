//===- Native.h - Linking and running object files --------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_NATIVE_H
#define DISSENT_TOOLCHAIN_NATIVE_H

#include "toolchain/Process.h"

namespace dissent {

/// compiler-rt's builtins for this machine, or "". libgcc 12 lacks the helpers
/// for bfloat.
const std::string &builtinsLibrary();

/// Why code for \p Target cannot run here, or "" if it can.
std::string whyNotRunnable(const Triple &Target);

/// Whether this machine has all that `-mcpu` \p CPU and `-mattr` \p Features
/// allow a compiler to use.
bool hostHasFeatures(StringRef CPU, StringRef Features);

/// Links \p Objects into \p Output: with the C library for this machine, and
/// freestanding for an emulated one.
Error linkProgram(const Triple &Target, const Flags &Objects,
                  const std::string &Output);

/// What runs \p Program: itself, or an emulator and its options first.
Flags launchCommand(const Triple &Target, const std::string &Program);

} // namespace dissent

#endif
