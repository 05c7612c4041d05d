//===- ExternalReducers.h - llvm-reduce and C-Vise --------------*- C++ -*-===//
//
// Both get the same guard as our own reductions, through a script that calls
// `dissent still-fails`. They do nothing if their tool is missing.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TRIAGE_REDUCE_EXTERNALREDUCERS_H
#define DISSENT_TRIAGE_REDUCE_EXTERNALREDUCERS_H

#include "triage/FailingCase.h"
#include "triage/Language.h"

namespace dissent {

/// Whether it made the case smaller.
bool reduceWithLlvmReduce(FailingCase &S, unsigned Jobs);
/// \p Options are for C-Vise.
void reduceWithCVise(FailingCase &S, unsigned Jobs, const Flags &Options = {});

/// For \p IR that crashes \p Tools and that the linked LLVM cannot read: uses
/// that build's own llvm-reduce. Nothing if it does not crash.
std::optional<std::string> reduceUnreadable(const Compiler &Tools, StringRef IR,
                                            const Setup &How, unsigned Jobs,
                                            double Seconds);

/// The guard: whether the file \p Candidate fails as the file \p Job describes.
Expected<Answer>
recheckCandidate(const std::string &Job, const std::string &Candidate,
                 function_ref<const Language &(const Case &)> LanguageOf);

} // namespace dissent

#endif
