//===- Constructs.h - Reducing a user's Fortran -----------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_FORTRAN_CONSTRUCTS_H
#define DISSENT_LANGUAGES_FORTRAN_CONSTRUCTS_H

#include "triage/reduce/TextSearch.h"

namespace dissent {

/// Each with its continuation lines, and without the comments between.
Flags splitStatements(StringRef Source, bool IsFixedForm);

/// Takes out program units, constructs and statements.
void reduceByConstructs(TextSearch &Search, bool IsFixedForm);

} // namespace dissent

#endif
