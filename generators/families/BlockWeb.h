//===- BlockWeb.h - Unstructured control flow -------------------*- C++ -*-===//
//
// A web is a random graph of blocks with one entry and one exit. Variables flow
// through it in phis, so it has critical edges, several exiting blocks, and
// incoming values that do not dominate the exit.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_FAMILIES_BLOCKWEB_H
#define DISSENT_GENERATORS_FAMILIES_BLOCKWEB_H

#include "generators/Builder.h"

namespace dissent {

/// The present value of each variable. A variable keeps its type.
using Variables = SmallVector<Value *>;

struct WebPlan {
  /// How many blocks lie between the entry and the exit.
  unsigned InnerBlocks;
  /// Writes the code of one inner block. It may add blocks of its own.
  function_ref<void()> Fill;
  /// Give the i1 for a branch and the integer, i8 or wider, for a switch.
  function_ref<Value *()> Condition, Selector;
  unsigned SwitchPercent = 0;
  /// A back edge may go to any earlier block, so loops can be irreducible.
  unsigned BackEdgePercent = 0;
};

/// Continues the current block with a web, and stops in its exit. \p State is
/// right for the insertion point whenever \p Plan is called, and afterwards.
void weave(Builder &B, Variables &State, const WebPlan &Plan);

/// Adds \p Edges to \p Phi, often in another order than its neighbours have.
void addIncomingShuffled(Choices &Random, PHINode &Phi,
                         SmallVector<std::pair<Value *, BasicBlock *>> Edges);

} // namespace dissent

#endif
