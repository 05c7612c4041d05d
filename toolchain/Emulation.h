//===- Emulation.h - The CPU that runs compiled code ------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_EMULATION_H
#define DISSENT_TOOLCHAIN_EMULATION_H

#include "program/Drops.h"
#include "toolchain/process/Process.h"

namespace dissent {

/// A feature that `-mcpu` \p CPU and `-mattr` \p Features allow a compiler to
/// use, and that this machine lacks; or "".
std::string findMissingFeature(StringRef CPU, StringRef Features);

/// The length of vectors that the code for \p M may count on, if its CPU,
/// features or options promise one that the interpreter's vscale does not give.
std::optional<unsigned> promisedVectorBits(const Module &M, const Setup &How);

/// What runs the file "program" that was made of \p M: itself, or an emulator
/// and its options first. Fails if no CPU here suits that code.
Expected<Flags> launchCommand(const Module &M, const Setup &How);

/// Why the end of a run of \p M says nothing, if a feature that this machine
/// lacks may be the cause.
std::optional<Unknown> blameMachine(const ProcessResult &Ended, const Module &M,
                                    const Setup &How);

/// Whether the code for any function of \p M may rely on \p Feature.
bool mayUseFeature(const Module &M, const Setup &How, StringRef Feature);

} // namespace dissent

#endif
