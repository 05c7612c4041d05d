//===- Languages.h - The table of languages ---------------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_LANGUAGES_H
#define DISSENT_LANGUAGES_LANGUAGES_H

#include "triage/Language.h"

namespace dissent {

const Language &languageOf(const Case &C);

/// Reads a case, and makes it ready to be judged with the options \p Given. If
/// its front end crashes it has no module, and judging it gives that crash.
Expected<Case> loadCase(const std::string &Path, const Setup &Given,
                        const Compiler &Tools);

/// Each oracle of its language, and a thorough search.
JudgeOptions fullJudgement(const Case &C);

} // namespace dissent

#endif
