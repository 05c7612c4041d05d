//===- FortranReducer.h - Making a generated test small ---------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_FORTRANREDUCER_H
#define DISSENT_TRIAGE_FORTRANREDUCER_H

#include "generators/fortran/Fortran.h"
#include "triage/Specimen.h"

namespace dissent {

/// Reduces on \p Tree, which is that of the current case, so that the program
/// keeps conforming. Gives the tree of the result.
fortran::Test reduceFortran(Specimen &S, fortran::Test Tree);

} // namespace dissent

#endif
