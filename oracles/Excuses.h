//===- Excuses.h - Failures that the source has brought on itself -*- C++
//-*-===//

#ifndef DISSENT_ORACLES_EXCUSES_H
#define DISSENT_ORACLES_EXCUSES_H

#include "oracles/Verdict.h"
#include "program/Case.h"
#include "toolchain/Process.h"

namespace dissent {

/// Why the mismatch \p Found may only follow from a promise that \p Source
/// makes and no run can check; or "".
std::string whyUnproven(const Module &Source, const Failure &Found);

/// What in \p Source the code generator need not take, and so may have stopped
/// at with \p Signature; or "". The verifier lets all of these through.
std::string whyNotCompilable(const Module &Source, const Setup &How,
                             StringRef Signature);

/// Why the emulator may be to blame for what \p Run of \p Source did; or "".
std::string whySuspectEmulator(const Module &Source, const ProcessResult &Run);

/// Why wrong machine code may stem from \p Optimized, though the interpreter
/// has found no fault with it; or "".
std::string whySuspectOptimizer(const Module &Optimized);

} // namespace dissent

#endif
