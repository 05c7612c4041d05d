//===- Blame.h - Which part of Flang went wrong -----------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_FORTRAN_BLAME_H
#define DISSENT_LANGUAGES_FORTRAN_BLAME_H

#include "triage/FailingCase.h"
#include "triage/locate/Search.h"

namespace dissent {

/// Moves the case to the lowest level, or the fewest passes of fir-opt, that
/// still show its failure. Gives the HLFIR, FIR or LLVM pass to blame, or
/// "flang-lowering" for what goes wrong without optimization too.
Culprit blameFlang(FailingCase &S);

} // namespace dissent

#endif
