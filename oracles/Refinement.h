//===- Refinement.h - Is one outcome among those permitted? -----*- C++ -*-===//

#ifndef DISSENT_ORACLES_REFINEMENT_H
#define DISSENT_ORACLES_REFINEMENT_H

#include "interpreter/Outcome.h"
#include "oracles/Verdict.h"

namespace dissent {

/// How \p Actual, a finished run of the compiled \p F, differs from the
/// reference's \p Paths. Nothing unless it provably refines none of them.
std::optional<Failure> findDifference(const Function &F,
                                      ArrayRef<Outcome> Paths,
                                      const Outcome &Actual,
                                      SolverBudget &Budget);

/// Says in \p Found that poison from \p Origin is to blame, and whether that is
/// in doubt after the \p Source's run.
void blamePoison(Failure &Found, const Outcome &Source,
                 const Instruction *Origin);

/// The result and output of \p Run, for people.
std::string describeOutcome(const Function &F, const Outcome &Run);

} // namespace dissent

#endif
