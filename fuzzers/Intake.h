//===- Intake.h - What a worker does with a failure -------------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_INTAKE_H
#define DISSENT_FUZZERS_INTAKE_H

#include "fuzzers/Baseline.h"
#include "fuzzers/Ledger.h"
#include "fuzzers/Steering.h"
#include "triage/Triage.h"

namespace dissent {

class Intake {
public:
  /// \p Before is null unless the campaign tests a change.
  Intake(const CampaignPlan &Plan, double Deadline, Ledger &Books,
         Steering &Detours, Unchanged *Before);

  /// A failure \p OfBaseline is one that only the baseline has.
  void take(const Case &C, const Failure &Found, bool OfBaseline = false);
  /// Takes the failures that an earlier run was stopped in the middle of.
  void resumePending();
  void saveHits() { Findings.saveHits(); }

  /// CPU seconds that have gone to the baseline's own output.
  double OnBaseline = 0;
  /// What failures have brought and cost, until the worker resets it.
  struct {
    /// As CauseYield counts it.
    double Worth = 0;
    double SecondsOnRepeats = 0;
  } Harvest;

private:
  bool mustWait(const Language &Lang) const;
  void admit(const Compiler &With, const Case &C, const Failure &Found,
             double Limit, const Compiler *Other, bool OfBaseline);

  const CampaignPlan &Plan;
  double Deadline, OnOldBugs = 0;
  Ledger &Books;
  Steering &Detours;
  Unchanged *Before;
  Triage Findings;
};

} // namespace dissent

#endif
