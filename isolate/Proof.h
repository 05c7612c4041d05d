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

/// \p Tools with the plugins that the user's build loads for \p Suspect.
Expected<Compiler> withPluginsOf(const Unit &Suspect, const Compiler &Tools);

/// Judges what happens to the unit at \p At, until \p Deadline.
Inspection inspect(Trials &Tried, const Turn &At, const Compiler &Tools,
                   double Deadline);

/// A Guesser. It glances at each function that those passes run on, until it
/// sees one miscompiled or \p Deadline comes.
std::vector<size_t> guessPass(Trials &Tried, size_t Low, size_t High,
                              const Compiler &Tools, double Deadline);

} // namespace dissent

#endif
