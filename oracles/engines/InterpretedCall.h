//===- InterpretedCall.h - One call of an optimized function ----*- C++ -*-===//

#ifndef DISSENT_ORACLES_ENGINES_INTERPRETEDCALL_H
#define DISSENT_ORACLES_ENGINES_INTERPRETEDCALL_H

#include "oracles/Oracle.h"
#include "oracles/compare/Reference.h"

namespace dissent {

/// Makes \p Call of \p Optimized with \p Runner, a witness, with each of
/// several sets of choices. \p Stopped of its earlier calls did not end.
Answer interpretCall(Interpreter &Runner, const Function &Optimized,
                     ReferenceFunction &Entry, const DefinedCall &Call,
                     unsigned Stopped = 0);

} // namespace dissent

#endif
