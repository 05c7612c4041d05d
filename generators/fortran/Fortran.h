//===- Fortran.h - Fortran tests that know their answer ---------*- C++ -*-===//
//
// All that the rest of Dissent sees of the Fortran generator.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_FORTRAN_FORTRAN_H
#define DISSENT_GENERATORS_FORTRAN_FORTRAN_H

#include "program/Choices.h"

#include <set>

namespace dissent::fortran {

struct Tree;

/// A few statements and what they need. Always conforming and deterministic.
using Test = std::shared_ptr<const Tree>;

Test generateTest(Choices &Random);

struct Program {
  std::string Source, Expected;
};

/// One test makes a bare program, as short as it can be. With several, the line
/// "# N" is printed and flushed before the output of test N, counting from 0.
Program writeProgram(ArrayRef<Test> Tests);

/// Tests that are each one step smaller than \p T, the largest cuts first.
/// Taking such steps always comes to an end.
std::vector<Test> smallerTests(const Test &T);

/// The constructs that \p T uses, such as "where", "cshift[dim]" or
/// "equivalence". They hold no names or numbers, and tell one bug from another.
std::set<std::string> constructsOf(const Test &T);

} // namespace dissent::fortran

#endif // DISSENT_GENERATORS_FORTRAN_FORTRAN_H
