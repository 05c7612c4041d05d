//===- Native.h - Linking and running object files --------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_NATIVE_H
#define DISSENT_TOOLCHAIN_NATIVE_H

#include "toolchain/process/Process.h"

namespace dissent {

/// compiler-rt's builtins for this machine, or "". libgcc 12 lacks the helpers
/// for bfloat.
const std::string &builtinsLibrary();

/// Why code for \p Target cannot run here, or "" if it can.
std::string whyNotRunnable(const Triple &Target);

/// A feature that `-mcpu` \p CPU and `-mattr` \p Features allow a compiler to
/// use, and that this machine lacks; or "".
std::string findMissingFeature(StringRef CPU, StringRef Features);

/// The length of vectors that the code for \p M may count on, if its CPU,
/// features or options promise one that the interpreter's vscale does not give.
std::optional<unsigned> promisedVectorBits(const Module &M, const Setup &How);

/// Links \p Objects into \p Output: with the C library for this machine, and
/// freestanding for an emulated one.
ProcessResult linkProgram(const Triple &Target, const Flags &Objects,
                          const std::string &Output);

/// What runs \p Program: itself, or an emulator and its options first.
/// Empty if it cannot have vectors of \p VectorBits.
Flags launchCommand(const Triple &Target, const std::string &Program,
                    std::optional<unsigned> VectorBits);

} // namespace dissent

#endif
