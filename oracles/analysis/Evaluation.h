//===- Evaluation.h - What a formula comes to in a run ----------*- C++ -*-===//

#ifndef DISSENT_ORACLES_ANALYSIS_EVALUATION_H
#define DISSENT_ORACLES_ANALYSIS_EVALUATION_H

#include "toolchain/analysis/Formula.h"

namespace dissent {

struct Evaluation {
  /// Gives the value of an unknown, or for the header of a loop how many back
  /// edges have been taken. Nothing for poison, or what has not been computed.
  function_ref<std::optional<APInt>(const Value &)> ValueOf;
  /// The first part that has wrapped against a flag, and that flag.
  const ScevFormula *Wrapped = nullptr;
  StringRef Flag = "";

  std::optional<APInt> evaluate(const ScevFormula &Whole);
};

} // namespace dissent

#endif
