//===- Blame.h - Which part of the compiler went wrong ----------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_BLAME_H
#define DISSENT_TRIAGE_BLAME_H

#include "triage/Specimen.h"

namespace dissent {

/// The least N in (Low, High] for which \p Fails, given that High does.
size_t firstFailing(size_t Low, size_t High, function_ref<bool(size_t)> Fails);

/// The passes that a compiler lists under `-opt-bisect-limit`, in order.
Flags bisectedPasses(StringRef Diagnostic);

/// Finds the first pass whose output no longer refines its input and, if it
/// can, restates the case as that pass alone on the IR just before it. A
/// failure of the code generator is restated on the optimized IR. Gives the
/// pass's name as opt spells it, or "codegen".
std::string blamePass(Specimen &S);

/// Drops the passes that the failure does not need, if several are left.
void reducePipeline(Specimen &S);

/// The phases of Polly that the failure needs.
std::string blamePollyPhases(Specimen &S);

/// The machine pass, or else the instruction selector, that miscompiles.
std::string blameMachinePass(Specimen &S);

/// The optimizer's IR just before and after the one rewrite of \p Culprit that
/// breaks the case, where a debug counter can tell.
std::optional<std::pair<Case, Case>> findRewrite(Specimen &S,
                                                 StringRef Culprit);

} // namespace dissent

#endif
