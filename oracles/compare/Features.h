//===- Features.h - Which of the sought constructs ran ----------*- C++ -*-===//

#ifndef DISSENT_ORACLES_COMPARE_FEATURES_H
#define DISSENT_ORACLES_COMPARE_FEATURES_H

#include "oracles/Verdict.h"

namespace dissent {

/// The features in the blocks that defined runs of a source entered.
Features sourceFeatures(const DenseSet<const BasicBlock *> &Visited);

/// Whether Polly generated code for \p Optimized, and whether that ran.
Features pollyFeatures(const Function &Optimized,
                       ArrayRef<const BasicBlock *> Visited);

} // namespace dissent

#endif
