//===- Titles.h - What the titles of all languages share --------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_TITLES_H
#define DISSENT_LANGUAGES_TITLES_H

#include "oracles/Verdict.h"

namespace dissent {

/// How LLVM's tracker tags \p Blamed, such as "[InstCombine] ".
std::string titleTag(StringRef Blamed);

/// How a compiler has failed, to start a title with.
std::string headlineOf(const Failure &Found);

/// In backquotes, which no name in \p Text can end.
std::string asCode(std::string Text);

} // namespace dissent

#endif
