//===- Passes.h - Which part of the compiler went wrong ---------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_LOCATE_BLAME_H
#define DISSENT_TRIAGE_LOCATE_BLAME_H

#include "triage/FailingCase.h"
#include "triage/locate/Search.h"

namespace dissent {

/// Finds the first pass whose output no longer refines its input and, if it
/// can, restates the case as that pass alone on the IR just before it. A
/// failure of the code generator is restated on the optimized IR. Gives the
/// pass's name as opt spells it, or "codegen".
Culprit blamePass(FailingCase &S);

/// Drops the passes that the failure does not need, if several are left.
void reducePipeline(FailingCase &S);

/// The phases of Polly that the failure needs; "" if that cannot be told.
std::string blamePollyPhases(FailingCase &S);

/// The machine pass, or else the instruction selector, that miscompiles; "" if
/// that cannot be told.
std::string blameMachinePass(FailingCase &S);

/// The optimizer's IR just before and after the one rewrite of \p Culprit that
/// breaks the case, where a debug counter can tell.
std::optional<std::pair<Case, Case>> findRewrite(FailingCase &S,
                                                 StringRef Pass);

} // namespace dissent

#endif
