//===- Regions.h - Parts of a function, as functions ------------*- C++ -*-===//
//
// Made-up inputs rarely get deep into a function of a real program. So the
// place that a pass has changed becomes a function of its own. That only
// proposes: the proof is that the pass gets this new function wrong.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_ISOLATE_REGIONS_H
#define DISSENT_ISOLATE_REGIONS_H

#include "program/Case.h"

namespace dissent {

/// The blocks of \p F that \p Other, which may be null, has no twin of.
std::vector<const BasicBlock *> changedBlocks(const Function &F,
                                              const Function *Other);

struct CodeRegion {
  /// The first dominates the others.
  std::vector<const BasicBlock *> Blocks;
  /// What it loads and calls become parameters, and what it stores and passes
  /// is just observed.
  bool IsAbstract;
};

/// Ever larger regions around \p Centres, which are of one function.
std::vector<CodeRegion> regionsAround(ArrayRef<const BasicBlock *> Centres);

/// A module in which \p Part is all of its function, and all else is declared.
/// Null if that is not valid.
std::unique_ptr<Module> extractRegion(const CodeRegion &Part);

} // namespace dissent

#endif
