//===- Cases.h - Fortran tests as cases -------------------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_FORTRAN_CASES_H
#define DISSENT_GENERATORS_FORTRAN_CASES_H

#include "generators/Generator.h"
#include "generators/fortran/Fortran.h"

namespace dissent {

namespace fortran {

GeneratorRow generatorRow();

/// A program of \p Tests that records what it must print. \p Seeds, if they
/// still give those tests, are recorded too.
Case makeCase(std::vector<Test> Tests, const Setup &How,
              ArrayRef<uint64_t> Seeds = {});

/// The tests of \p C; none unless it is just as the generator wrote it.
std::vector<Test> testsOf(const Case &C);

/// The index of the test of \p Batch that Flang's \p Diagnostic points into.
std::optional<size_t> locateTest(const Case &Batch, StringRef Diagnostic);

} // namespace fortran

} // namespace dissent

#endif
