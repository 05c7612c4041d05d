//===- Refinement.h - Is one outcome among those permitted? -----*- C++ -*-===//

#ifndef DISSENT_ORACLES_COMPARE_REFINEMENT_H
#define DISSENT_ORACLES_COMPARE_REFINEMENT_H

#include "interpreter/Outcome.h"
#include "oracles/Verdict.h"

namespace dissent {

/// Whether \p Actual, a finished run of the compiled \p F, refines one of the
/// reference's \p Paths. It fails only if it provably refines none.
Answer compareOutcomes(const Function &F, ArrayRef<Outcome> Paths,
                       const Outcome &Actual, SolverBudget &Budget);

/// Whether two types are the same, but for the names of structs, which reading
/// a module makes anew.
bool sameShape(const Type *A, const Type *B);

/// Says in \p Found that poison from \p Origin is to blame, and whether that is
/// in doubt after the \p Source's run.
void blamePoison(Failure &Found, const Outcome &Source,
                 const Instruction *Origin);

/// The result and output of \p Run, for people.
std::string describeOutcome(const Function &F, const Outcome &Run);

} // namespace dissent

#endif
