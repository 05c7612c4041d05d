//===- FortranCases.h - Fortran tests as cases ------------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_FORTRANCASES_H
#define DISSENT_GENERATORS_FORTRANCASES_H

#include "generators/fortran/Fortran.h"
#include "program/Case.h"

namespace dissent {

constexpr StringLiteral FortranGenerator = "fortran";

/// A program of \p Tests that records what it must print.
Case fortranCase(ArrayRef<fortran::Test> Tests, const Setup &How);

fortran::Test fortranTest(uint64_t Seed);

/// A case of the tests of \p Seeds, which it records.
Case fortranBatch(ArrayRef<uint64_t> Seeds, const Setup &How);

/// The index of the test of \p Batch that Flang's \p Diagnostic points into.
std::optional<size_t> locateTest(const Case &Batch, StringRef Diagnostic);

/// The tree of \p C, if it is one test just as its seed gives it; else null.
fortran::Test regenerate(const Case &C);

/// A level of Flang, or some of its HLFIR passes if \p HasFirOpt.
Setup chooseFortranSetup(Choices &Random, unsigned Release, bool HasFirOpt);

} // namespace dissent

#endif
