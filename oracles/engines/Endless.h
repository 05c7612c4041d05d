//===- Endless.h - An output that was stopped -------------------*- C++ -*-===//
//
// A loop with a wrong trip count may end after 2^32 rounds that change nothing.
// So an output that runs out of steps is surely wrong only on further evidence.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_ORACLES_ENGINES_ENDLESS_H
#define DISSENT_ORACLES_ENGINES_ENDLESS_H

#include "interpreter/Interpreter.h"

namespace dissent {

/// Whether \p Stopped has no way out of its function, or has already done what
/// none of the source's \p Paths does.
bool cannotEndRightly(const Outcome &Stopped, ArrayRef<Outcome> Paths);

/// Whether a run with \p Options comes back to an edge with all that decides
/// its branches as it was, so that it can go round for ever.
bool repeatsItself(Interpreter &Runner, const Function &F, const Input &In,
                   RunOptions Options);

} // namespace dissent

#endif
