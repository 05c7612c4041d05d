//===- FortranCases.h - Fortran tests as cases ------------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_FORTRANCASES_H
#define DISSENT_GENERATORS_FORTRANCASES_H

#include "generators/fortran/Fortran.h"
#include "program/Case.h"

namespace dissent {

constexpr StringLiteral FortranGenerator = "fortran";

/// A program of \p Tests that records what it must print.
Case fortranCase(ArrayRef<fortran::Test> Tests, const Setup &How);

/// The tests of \p Count seeds in a row, so that any part of a batch is a
/// batch.
Case fortranBatch(uint64_t FirstSeed, size_t Count, const Setup &How);

/// The tree of \p C, if it is one test just as its seed gives it; else null.
fortran::Test regenerate(const Case &C);

/// A level of Flang, or some of its HLFIR passes if \p HasFirOpt.
Setup chooseFortranSetup(Choices &Random, unsigned Release, bool HasFirOpt);

} // namespace dissent

#endif
