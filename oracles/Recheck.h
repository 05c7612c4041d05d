//===- Recheck.h - Does a failure show again? -------------------*- C++ -*-===//
//
// Reduction, blame, replay, baselines, the table of releases and repro.sh all
// ask here, and nowhere else.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_ORACLES_RECHECK_H
#define DISSENT_ORACLES_RECHECK_H

#include "oracles/Trial.h"

namespace dissent {

/// Which failures of the oracle count as the one in question.
using Likeness = function_ref<bool(const Failure &)>;

/// Asks the oracle that \p Like names about the case of \p Run. It passes only
/// if that oracle has judged all of it. A failure of an earlier stage, or one
/// that \p IsAlike refuses, leaves it unknown.
Answer recheck(const Failure &Like, Trial &Run, Likeness IsAlike = nullptr);

/// The same for a copy of \p C. A front end's failure starts from the source.
Answer recheck(const Failure &Like, const Case &C, const Compiler &Tools,
               bool InSameFunction = false);

/// For a trial that only recheck() will ask.
JudgeOptions recheckOptions(const Effort &Limits = Effort::thorough());

} // namespace dissent

#endif
