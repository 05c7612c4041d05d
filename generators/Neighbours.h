//===- Neighbours.h - The programs that are one edit away -------*- C++ -*-===//
//
// A check that a fold lacks is usually one or two edits from a program that it
// folds rightly. Drawing edits at random would try most of them many times
// before the last, so here they are numbered.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_NEIGHBOURS_H
#define DISSENT_GENERATORS_NEIGHBOURS_H

#include "program/LLVM.h"

namespace dissent {

/// A copy of \p F with an unused parameter for each of its first types, so
/// that an edit can tell two uses of one value apart.
Function &withSpareParameters(Function &F);

/// Leaves \p F as it is.
size_t countEdits(Function &F);

/// Adds to the module a copy of \p F with the edit \p Number. Null if that
/// would not be valid.
Function *makeNeighbour(Function &F, size_t Number);

} // namespace dissent

#endif
