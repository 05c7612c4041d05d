//===- Campaign.h - Fuzzing for a while, on all cores -----------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_CAMPAIGN_H
#define DISSENT_FUZZERS_CAMPAIGN_CAMPAIGN_H

#include "fuzzers/campaign/Plan.h"
#include "triage/store/Stats.h"

namespace dissent {

struct CampaignResult {
  /// The findings of this run, and of earlier ones that were killed before they
  /// could report.
  std::set<std::string> Unreported;
  /// Of this run alone. Among them, "found/ID" counts hits of stored findings,
  /// and "known/ID" those of accepted ones.
  Stats Counters;
  /// The first of each kind of drop.
  std::map<Drop, std::string> Examples;
};

/// Runs or resumes the campaign. \p ShowStatus is called about once a second.
Expected<CampaignResult>
runCampaign(const CampaignPlan &Plan,
            function_ref<void(const Stats &, double Elapsed)> ShowStatus);

} // namespace dissent

#endif
