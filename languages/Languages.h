//===- Languages.h - The table of languages ---------------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_LANGUAGES_H
#define DISSENT_LANGUAGES_LANGUAGES_H

#include "triage/Language.h"
#include "triage/identity/BugIndex.h"

namespace dissent {

const Language &languageOf(const Case &C);

/// Reads a case, and makes it ready to be judged with the options \p Given. If
/// its front end crashes it has no module, and judging it gives that crash.
Expected<Case> loadCase(const std::string &Path, const Setup &Given,
                        const Compiler &Tools);

/// The same for one program of several files.
Expected<Case> loadProgram(Flags Paths, const Setup &Given,
                           const Compiler &Tools);

/// Asks the oracle of \p Stored about its reduced case again, with the options
/// \p Given. If the case can be read, it is left in \p Reduced.
Answer recheckFinding(const Finding &Stored, const Setup &Given,
                      const Compiler &Tools, Case &Reduced);

/// The same for triage: with a finding's own options, unless it may have those
/// only because the user has \p Given them.
Reproducer reproducerFor(const Setup &Given);

/// Each oracle of its language, and a thorough search.
JudgeOptions fullJudgement(const Case &C, bool OnOtherHeaps = false);

} // namespace dissent

#endif
