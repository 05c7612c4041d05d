//===- Suspects.h - The functions that may be the ones to mend --*- C++ -*-===//
//
// Each condition on the way to a wrong rewrite cures it, so the function that
// decides on it holds many cures, and rare ones. An accessor or a matcher has
// only been asked, and its cures count for whoever really called it.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TRIAGE_LOCATE_SUSPECTS_H
#define DISSENT_TRIAGE_LOCATE_SUSPECTS_H

#include "toolchain/PatchLines.h"
#include "triage/locate/Cure.h"
#include "triage/store/Finding.h"

namespace dissent {

/// Those with names, innermost first, inlined ones included, and each once.
std::vector<CodeName> functionsAround(const Trace::Step &Step);

/// Up to three, best first. \p Ran has the callers of each step.
/// For a regression, what \p Patch has changed comes first.
std::vector<Suspect> rankSuspects(const Cure &Found, const Trace &Ran,
                                  const CodeChange *Patch);

} // namespace dissent

#endif
