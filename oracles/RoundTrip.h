//===- RoundTrip.h - Writing and reading keep a module the same -*- C++ -*-===//

#ifndef DISSENT_ORACLES_ROUNDTRIP_H
#define DISSENT_ORACLES_ROUNDTRIP_H

#include "oracles/Verdict.h"
#include "toolchain/Toolchain.h"

namespace dissent {

/// Sends \p M through the printer and the bitcode writer of \p Tools, reads
/// each back with the linked LLVM, and compares. For an older release that also
/// tests an old writer against a new reader. \p ThroughCApi adds `llvm-c-test
/// --echo`.
std::optional<Failure> checkRoundTrips(const Toolchain &Tools, const Module &M,
                                       bool ThroughCApi);

} // namespace dissent

#endif
