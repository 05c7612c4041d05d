//===- FortranJudge.h - Judging Fortran by what it prints -------*- C++ -*-===//

#ifndef DISSENT_ORACLES_FORTRANJUDGE_H
#define DISSENT_ORACLES_FORTRANJUDGE_H

#include "oracles/Judge.h"

namespace dissent {

/// Compares the output of \p C with what it records, or else with that of Flang
/// at -O0 and of gfortran. Where the record has several tests, each after a
/// line "# N", each counts as the function "N".
Judgement judgeFortran(const Toolchain &Tools, const Case &C,
                       const JudgeOptions &Options, Costs &Spent);

} // namespace dissent

#endif
