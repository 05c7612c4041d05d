//===- FortranBlame.h - Which part of Flang went wrong ----------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_FORTRANBLAME_H
#define DISSENT_TRIAGE_FORTRANBLAME_H

#include "triage/Specimen.h"

namespace dissent {

/// Moves the case to the lowest level, or the fewest passes of fir-opt, that
/// still show its failure. Gives the HLFIR, FIR or LLVM pass to blame, or
/// "flang-lowering" for what goes wrong without optimization too.
std::string blameFortran(Specimen &S);

} // namespace dissent

#endif
