//===- Title.h - What goes wrong, in one line -------------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_IR_TITLE_H
#define DISSENT_LANGUAGES_IR_TITLE_H

#include "triage/store/Finding.h"

namespace dissent {

/// It says which rewrite makes \p After of \p Reduced, and what that breaks.
/// \p After is null where the failure leaves no IR.
std::string writeTitle(const Finding &F, const Failure &Found,
                       const Case &Reduced, const Module *After);

/// A sentence that says what the letters of \p Title stand for in \p M; or "".
std::string explainLetters(StringRef Title, const Module &M);

/// What was expected and what was seen; of several elements, only the one that
/// differs.
std::pair<StringRef, StringRef> differingValues(const Failure &Found);

} // namespace dissent

#endif
