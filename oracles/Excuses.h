//===- Excuses.h - Failures that may be the source's own --------*- C++ -*-===//

#ifndef DISSENT_ORACLES_EXCUSES_H
#define DISSENT_ORACLES_EXCUSES_H

#include "oracles/Trial.h"

namespace dissent {

/// Takes back the mismatch in \p Own, or makes it doubtful, if the source may
/// have brought it on itself.
void vetMismatch(Trial &Run, Ruling &Own);

/// Why \p Source is not even given to the code generator; or "".
std::string whyNeverCompiled(const Module &Source);

/// What in \p Source the code generator need not take, and so may have stopped
/// at with \p Signature; or "". The verifier lets all of these through.
std::string whyNotCompilable(const Module &Source, const Setup &How,
                             StringRef Signature);

/// Why the emulator may be to blame for what \p Run of \p Source, compiled to
/// \p Object, did; or "".
std::string whySuspectEmulator(const Module &Source, StringRef Object,
                               const ProcessResult &Run);

/// An available_externally definition that the optimizer has dropped, as it
/// may, though the output still uses it.
std::optional<Unknown> findBodyLeftToOthers(Trial &Run);

} // namespace dissent

#endif
