//===- Campaign.h - Fuzzing for a while, on all cores -----------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_H
#define DISSENT_FUZZERS_CAMPAIGN_H

#include "toolchain/Toolchain.h"
#include "triage/Finding.h"
#include "triage/Stats.h"

namespace dissent {

struct CampaignPlan {
  Toolchain Tools;
  std::optional<Toolchain> Baseline;
  /// What is not varied.
  Setup Fixed;
  std::string Folder;
  Flags Generators, Corpus;
  /// Accepted findings.
  std::vector<Finding> Known;
  /// By the clock.
  double Seconds = 60;
  unsigned Jobs = 1;
  uint64_t Seed = 0;
  /// Shards of one seed get different cases.
  unsigned Shard = 0;
  bool OptimizerOnly = false;
  /// Null without coverage.
  Coverage *Probe = nullptr;
  /// Whether coverage steers the campaign, and is not only counted.
  bool Guided = false;

  unsigned oldestRelease() const {
    return std::min(Tools.release(), Baseline.value_or(Tools).release());
  }
};

/// Runs or resumes the campaign, and gives the counters of this run alone.
/// Among them, "found/ID" counts hits of stored findings, and "known/ID" those
/// of accepted ones. \p ShowStatus is called about once a second.
Expected<Stats>
runCampaign(const CampaignPlan &Plan,
            function_ref<void(const Stats &, double Elapsed)> ShowStatus);

} // namespace dissent

#endif
