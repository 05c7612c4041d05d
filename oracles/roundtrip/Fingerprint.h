//===- Fingerprint.h - What a round trip must keep --------------*- C++ -*-===//

#ifndef DISSENT_ORACLES_ROUNDTRIP_FINGERPRINT_H
#define DISSENT_ORACLES_ROUNDTRIP_FINGERPRINT_H

#include "oracles/Trial.h"

namespace dissent {

/// What the linked LLVM reads in \p IR, or in \p Original if that is given: one
/// line for each global and instruction. The reader's crash is a finding too.
Compiled readFingerprint(const Compiler &Tools, StringRef IR,
                         const Module *Original, bool OnlyOperations);

/// Whether the fingerprint that was read \p After the trip by \p Route is the
/// one from \p Before.
Answer compareFingerprints(StringRef Route, StringRef Before,
                           const Compiled &After);

/// Has the tested compiler write the source, and the linked LLVM read it. For
/// an older release that also tests an old writer against a new reader.
Answer judgeReprint(Trial &Run, StringRef Route, bool AsBitcode);

} // namespace dissent

#endif
