//===- Oracles.h - Judging Fortran by what it prints ------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_FORTRAN_ORACLES_H
#define DISSENT_LANGUAGES_FORTRAN_ORACLES_H

#include "oracles/Trial.h"

namespace dissent {

/// Whether Flang builds the program.
extern const Oracle FlangOracle;

/// Compares its output with what the case records, or else with that of Flang
/// at -O0 and of gfortran. Where the record has several tests, each after a
/// line
/// "# N", each counts as the function "N".
extern const Oracle FlangOutputOracle;

std::vector<FunctionVerdict> standingsOfTests(Trial &Run);

/// Whether gfortran's checks find nothing wrong with \p C, and it prints there
/// what it does with Flang at -O0, whatever its variables start with.
bool isVouchedFor(const Case &C, const Compiler &Tools);

} // namespace dissent

#endif
