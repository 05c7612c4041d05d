//===- InterpretedCall.h - One call of an optimized function ----*- C++ -*-===//

#ifndef DISSENT_ORACLES_ENGINES_INTERPRETEDCALL_H
#define DISSENT_ORACLES_ENGINES_INTERPRETEDCALL_H

#include "oracles/Oracle.h"
#include "oracles/compare/Reference.h"

namespace dissent {

/// Whether further runs are not worth trying for a failure beyond doubt.
inline bool isSettled(const Failure &Found) {
  return Found.Doubt.empty() || Found.What == Symptom::Endless;
}

/// Makes \p Call of \p Optimized with \p Runner, a witness, with each of
/// several sets of choices.
Answer interpretCall(Interpreter &Runner, const Function &Optimized,
                     ReferenceFunction &Entry, const DefinedCall &Call);

} // namespace dissent

#endif
