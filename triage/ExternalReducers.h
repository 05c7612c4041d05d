//===- ExternalReducers.h - llvm-reduce and C-Vise --------------*- C++ -*-===//
//
// Both get the same guard as our own reductions, through a script that calls
// `dissent still-fails`. They do nothing if their tool is missing.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TRIAGE_EXTERNALREDUCERS_H
#define DISSENT_TRIAGE_EXTERNALREDUCERS_H

#include "triage/Specimen.h"

namespace dissent {

/// Whether it made the case smaller.
bool reduceWithLlvmReduce(Specimen &S, unsigned Jobs);
void reduceWithCVise(Specimen &S, unsigned Jobs);

/// For \p IR that crashes \p Tools and that the linked LLVM cannot read: uses
/// that build's own llvm-reduce. Nothing if it does not crash.
std::optional<std::string> reduceUnreadable(const Toolchain &Tools,
                                            StringRef IR, const Setup &How,
                                            unsigned Jobs, double Seconds);

/// The guard: whether the file \p Candidate fails as the file \p Job describes.
Expected<bool> stillFails(const std::string &Job, const std::string &Candidate);

} // namespace dissent

#endif
