//===- Intake.h - What a worker does with a failure -------------*- C++ -*-===//
//
// Most failures are bugs that have been seen before. This tells them from new
// ones as cheaply as it can, and steers generation away from them.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_FUZZERS_INTAKE_H
#define DISSENT_FUZZERS_INTAKE_H

#include "fuzzers/Campaign.h"
#include "oracles/Judge.h"
#include "program/Choices.h"
#include "triage/Store.h"

namespace dissent {

class Intake {
public:
  Intake(const CampaignPlan &Plan, double Deadline, Stats &Counters);

  /// Counts \p Found under its cause, and stores it if that is new. A failure
  /// \p OfBaseline is one that only the baseline has.
  void take(const Case &C, const Failure &Found, bool OfBaseline);
  /// Takes the failures that an earlier run was stopped in the middle of.
  void resumePending();
  void saveHits();

  /// Notes how often functions that resemble a known bug do fail.
  void learn(const Case &C, const Judgement &Result);
  /// Removes most functions that would probably only hit a known bug again.
  void steer(Case &C);
  /// Whether a Fortran test has all the constructs of a known bug.
  bool isSuspect(uint64_t TestSeed, bool CrashesOnly) const;

private:
  struct KnownBug {
    Finding Stored;
    bool Accepted = false;
    /// For Fortran: the constructs that all its hits have had.
    Operations Common = Stored.Why.Constructs;
    /// This worker's hits, those that are not in the store yet, and those that
    /// were never reduced.
    uint64_t Seen = 0, Unsaved = 0, Presumed = 0;
    /// By pipeline: how many functions resembled it, and how many of them
    /// failed.
    StringMap<std::pair<unsigned, unsigned>> Resembling;
  };

  void refresh();
  void investigate(const Case &C, const Failure &Found, bool OfBaseline);
  void hit(KnownBug &Bug, const Case &C);
  void steerFortran(Case &C);
  bool canAffordTriage(const Case &C) const;
  bool mustWait(const Case &C) const;
  std::string keepPending(const Case &C) const;

  const CampaignPlan &Plan;
  double Deadline;
  Stats &Counters;
  Store Folder;
  std::map<std::string, KnownBug> Bugs;
  /// The bug that each compiler failure's signature has led to.
  StringMap<std::string> BySignature;
  /// The pipelines under which anything has failed.
  StringSet<> Watched;
  double StartSeconds = cpuSeconds(), TriageSeconds = 0;
  Choices Random{0};
};

} // namespace dissent

#endif
