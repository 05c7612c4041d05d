//===- Outcome.h - Whether a run is green -----------------------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_OUTCOME_H
#define DISSENT_FUZZERS_CAMPAIGN_OUTCOME_H

#include "fuzzers/campaign/Campaign.h"

namespace dissent {

class CampaignOutcome {
public:
  CampaignOutcome(const CampaignPlan &Plan, const CampaignResult &Result);

  /// That of the finding itself, or "known", or "earlier" if a finished run has
  /// reported it and this one has not met it.
  std::string stateOf(const Finding &F) const;
  /// Fails if the run can say neither.
  Expected<bool> isRed() const;

  /// The campaign's, and the accepted ones that this run has met; best first.
  std::vector<Finding> Findings;
  /// The paths of those that have never been reported, and cannot be read.
  Flags Damaged;

private:
  Error checkTestedSomething() const;

  const CampaignPlan &Plan;
  const CampaignResult &Result;
  const Stats &Run = Result.Counters;
};

} // namespace dissent

#endif
