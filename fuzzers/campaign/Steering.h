//===- Steering.h - Generating less of what hits a known bug ----*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_STEERING_H
#define DISSENT_FUZZERS_CAMPAIGN_STEERING_H

#include "program/Choices.h"
#include "triage/Language.h"

namespace dissent {

/// For programs that are made of constructs, where one test that crashes its
/// compiler spoils a whole program, and a failure takes seconds to recognize.
/// It goes by resemblance, so it may hide a new bug behind an old one. That is
/// why each test that it removes is counted, and why a campaign that tests a
/// change goes without it.
class Steering {
public:
  /// From now on it knows of \p Bug, if it did not.
  void add(const Finding &Bug);
  /// Notes that a failure of a part with \p Traits was put down to \p Bug.
  void noteHit(const Finding &Bug, const Operations &Traits);
  /// Removes most parts that would probably only hit a known bug again, and
  /// gives their number.
  size_t steer(const Language &Lang, Case &C);

private:
  /// By id: the constructs that all its hits have had.
  std::map<std::string, Operations> Avoided;
  Choices Random{0};
};

} // namespace dissent

#endif
