//===- Steering.h - Generating less of what hits a known bug ----*- C++ -*-===//

#ifndef DISSENT_FUZZERS_STEERING_H
#define DISSENT_FUZZERS_STEERING_H

#include "program/Choices.h"
#include "triage/Language.h"

namespace dissent {

/// It goes by resemblance, so it may hide a new bug behind an old one. That is
/// why each function that it removes is counted, and why a campaign that tests
/// a change goes without it.
class Steering {
public:
  /// From now on it knows of \p Bug, if it did not.
  void add(const Finding &Bug);
  /// Notes that a failure of a part with \p Traits was put down to \p Bug.
  void noteHit(const Finding &Bug, const Operations &Traits);
  /// Notes how often parts that resemble a known bug do fail.
  void learn(const Language &Lang, const Case &C, const Judgement &Result);
  /// Removes most parts that would probably only hit a known bug again, and
  /// gives their number.
  size_t steer(const Language &Lang, Case &C);

private:
  struct Pattern {
    /// A cause has one of the two. Of the constructs, only those are kept that
    /// all its hits have had.
    Operations Uses, Constructs;
    bool InOptimizer, Crashes;
    uint64_t Hits = 0;
    /// By pipeline: how many functions resembled it, and how many of them
    /// failed.
    StringMap<std::pair<unsigned, unsigned>> Resembling;
  };

  std::map<std::string, Pattern> Patterns;
  /// The pipelines under which anything has failed.
  StringSet<> Watched;
  Choices Random{0};
};

} // namespace dissent

#endif
