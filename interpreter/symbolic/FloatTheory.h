//===- FloatTheory.h - Floating-point operations for Z3 ---------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_SYMBOLIC_FLOATTHEORY_H
#define DISSENT_INTERPRETER_SYMBOLIC_FLOATTHEORY_H

#include "interpreter/symbolic/BitVector.h"
#include "interpreter/values/FloatOps.h"

namespace dissent {

/// The bits of the result of \p Op, which must be solvable.
BitVector floatResult(const FloatOperator &Op, ArrayRef<BitVector> X);

/// Whether the integer that \p Op converts \p X to does not fit.
Formula isOutOfRange(const FloatOperator &Op, BitVector X);

} // namespace dissent

#endif
