//===- Reducer.h - Making a generated test small ----------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_FORTRAN_REDUCER_H
#define DISSENT_LANGUAGES_FORTRAN_REDUCER_H

#include "generators/fortran/Fortran.h"
#include "triage/FailingCase.h"

namespace dissent {

/// Reduces a case of one generated test on its tree, so that the program keeps
/// conforming.
void reduceTest(FailingCase &S);

} // namespace dissent

#endif
