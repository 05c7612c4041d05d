//===- Search.h - Inputs that sampling misses -------------------*- C++ -*-===//
//
// Whatever proposes an input, it counts only once both sides have run on it.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_ORACLES_SEARCH_SEARCH_H
#define DISSENT_ORACLES_SEARCH_SEARCH_H

#include "interpreter/Hostile.h"
#include "oracles/Oracle.h"
#include "oracles/compare/Reference.h"

namespace dissent {

/// For each function that a pass has changed.
struct SearchLimits {
  unsigned HostileInputs = 0;
  double SolverSeconds = 0;
  Indefinite Allowed;
  /// Otherwise a case that records inputs gets no others.
  bool AddsToRecorded = false;

  static constexpr SearchLimits thorough(double SolverSeconds = 1) {
    return {400, SolverSeconds};
  }
};

/// One function, in the source and optimized, as the proposers see it.
class Search {
public:
  /// \p Source is a reference, and \p Target a witness. The result goes in \p
  /// Own.
  Search(ReferenceFunction &Entry, Interpreter &Source,
         const Function &Optimized, Interpreter &Target, const Effort &Limits,
         Ruling &Own);

  /// Runs both sides on \p In, and gives the source's first path. That lasts
  /// until the next call. If \p Keeps, later engines get the input too.
  const Outcome &tryInput(Input In, StringRef ProposedBy, bool Keeps = false);
  bool isOver() const { return Own.isSettled(); }

  ReferenceFunction &Entry;
  Interpreter &Source, &Target;
  const Function &Optimized;
  const uint64_t StepLimit;
  /// Those on which the source is defined.
  std::vector<Input> Defined;

private:
  size_t PathLimit;
  Ruling &Own;
  Outcome Latest;
};

/// Tries \p Count variations of the inputs so far.
void tryHostileInputs(Search &On, unsigned Count, Indefinite Allowed,
                      Choices &Random);
/// Changes one integer argument by another, as long as a loop runs longer for
/// it.
void tryLongerRuns(Search &On, unsigned Count, Choices &Random);
/// Asks Z3, for at most \p Seconds of CPU time, about the paths that runs take.
void trySolvedInputs(Search &On, double Seconds, Indefinite Allowed);

/// All three.
void searchInputs(Search &On, const SearchLimits &Limits);

} // namespace dissent

#endif
