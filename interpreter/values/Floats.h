//===- Floats.h - Floating-point operations on lanes ------------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_VALUES_FLOATS_H
#define DISSENT_INTERPRETER_VALUES_FLOATS_H

#include "interpreter/values/Domain.h"
#include "interpreter/values/FloatOps.h"

namespace dissent {

/// Adds to FloatOps what LangRef leaves free: NaN bits and fast-math flags.
class Floats {
public:
  /// Histories cost time, and only modules that may be regrouped need them.
  Floats(Domain &D, bool TracksHistory) : D(D), TracksHistory(TracksHistory) {}

  Lane apply(const FloatOperator &Op, ArrayRef<Lane> X);
  /// \p L, or poison if it is or may be of one of the \p Excluded classes.
  Lane exclude(const Lane &L, const fltSemantics &Format, FPClassTest Excluded);

  /// Some function may flush denormals, so no run may compute with one.
  bool MayFlush = false;
  /// Only a constrained operation, while it runs, has any other.
  RoundingMode Rounding = RoundingMode::NearestTiesToEven;

private:
  // Each is the public one without the shadow.
  Lane applyConcretely(const FloatOperator &Op, ArrayRef<Lane> X);
  Lane excludeConcretely(const Lane &L, const fltSemantics &Format,
                         FPClassTest Excluded);
  Lane moveBits(const FloatOperator &Op, ArrayRef<Lane> X);
  Lane freeZeroSign(const Lane &L, const fltSemantics &Format,
                    StringRef OpenRule);
  Lane calculate(const FloatOperator &Op, ArrayRef<Lane> X);
  Lane chooseResult(const FloatOperator &Op, ArrayRef<Lane> X);
  Lane anyResult(const FloatOperator &Op, ArrayRef<Lane> X);
  Lane computedNaN(const FloatOperator &Op, ArrayRef<Lane> X);
  Lane allowRewrites(const FloatOperator &Op, ArrayRef<Lane> X, Lane Result,
                     bool Rounded);

  Domain &D;
  bool TracksHistory;
};

} // namespace dissent

#endif
