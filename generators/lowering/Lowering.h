//===- Lowering.h - C++ that tests Clang's own lowering ---------*- C++ -*-===//
//
// The reference runs Clang's IR, and so shares any fault in that. These
// programs know their own answers, and exit with 0 unless they meet a wrong
// one.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_LOWERING_LOWERING_H
#define DISSENT_GENERATORS_LOWERING_LOWERING_H

#include "program/Choices.h"

namespace dissent {

/// Throws at each point where one can, in turn, and counts the objects that are
/// left.
std::string writeLifetimes(Choices &Random);

/// Passes structures as arguments, as variable arguments and as results, and
/// checks each field.
std::string writeRecords(Choices &Random);

/// Makes objects of classes with several bases, and calls them virtually.
std::string writeHierarchies(Choices &Random);

/// Text that can be compiled whole, or as two translation units.
inline std::string inTwoUnits(const Twine &WithMain, const Twine &Other) {
  return ("#if DISSENT_UNIT != 1\n" + Other +
          "#endif\n#if DISSENT_UNIT != 2\n" + WithMain + "#endif\n")
      .str();
}

} // namespace dissent

#endif
