//===- ReproScript.h - A finding's repro.sh ---------------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_REPROSCRIPT_H
#define DISSENT_TRIAGE_REPROSCRIPT_H

#include "oracles/Judge.h"

namespace dissent {

/// A script that exits with 1 while the bug shows, 0 once it is fixed and 125
/// if it cannot tell. It needs `dissent` only if stock tools cannot show the
/// bug.
/// \p ReducedName is the file beside it that holds \p Reduced.
std::string writeReproScript(const Toolchain &Tools, Case &Reduced,
                             const Failure &Found, StringRef ReducedName);

/// \p M as text that \p Release reads, and older ones too if they can express
/// it.
std::string portableText(const Module &M, unsigned Release);

} // namespace dissent

#endif
