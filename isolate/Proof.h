//===- Proof.h - Showing the compiler wrong ---------------------*- C++ -*-===//

#ifndef DISSENT_ISOLATE_PROOF_H
#define DISSENT_ISOLATE_PROOF_H

#include "isolate/Bisection.h"
#include "oracles/Verdict.h"

namespace dissent {

/// A miscompile that needs the application no more.
struct Proof {
  Compiler Tools;
  Case Shown;
  Failure Found;
};

struct Inspection {
  /// The functions that the pass has changed.
  Flags Functions;
  std::optional<Proof> Wrong;
  /// The IR that the pass was given, if that could be had.
  std::string Before;
  /// How many functions and parts of them were judged and found right.
  unsigned Agreed = 0;
};

/// Judges what happens to \p Suspect at \p At, until \p Deadline.
Expected<Inspection> inspect(Application &App, const Unit &Suspect,
                             const Turn &At, const Compiler &Tools,
                             double Deadline);

} // namespace dissent

#endif
