//===- Probe.h - From a false claim to a fold that goes wrong ---*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_IR_PROBE_H
#define DISSENT_LANGUAGES_IR_PROBE_H

#include "oracles/Verdict.h"
#include "program/Case.h"
#include "toolchain/Compiler.h"

namespace dissent {

struct WrongFold {
  Case Shown;
  Failure Found;
};

/// \p Refuting with a test of the claim that it refutes, and a pass that folds
/// that test by the claim; if there is such a pass.
std::optional<WrongFold> findWrongFold(const Compiler &Tools,
                                       const Case &Refuting,
                                       const Failure &Found);

} // namespace dissent

#endif
