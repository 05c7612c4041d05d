//===- Title.h - What Flang gets wrong, in one line -------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_FORTRAN_TITLE_H
#define DISSENT_LANGUAGES_FORTRAN_TITLE_H

#include "triage/store/Finding.h"

namespace dissent {

/// It quotes the statement of \p Reduced that has most to it, and how the
/// arrays in that are declared.
std::string writeFortranTitle(const Finding &F, const Failure &Found,
                              const Case &Reduced);

} // namespace dissent

#endif
