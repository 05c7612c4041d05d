//===- Campaign.h - Fuzzing for a while, on all cores -----------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_H
#define DISSENT_FUZZERS_CAMPAIGN_H

#include "toolchain/Compiler.h"
#include "triage/store/Finding.h"
#include "triage/store/Stats.h"

namespace dissent {

struct GeneratorRow;

struct CampaignPlan {
  Compiler Tools;
  std::optional<Compiler> Baseline;
  /// What is not varied.
  Setup Fixed;
  std::string Folder;
  std::vector<const GeneratorRow *> Generators;
  Flags Corpus;
  /// The triples of other machines, whose emulators have been tested.
  std::vector<StringRef> Emulated;
  /// Accepted findings.
  std::vector<Finding> Known;
  /// By the clock.
  double Seconds = 60;
  /// How long it may go on storing what it has found.
  double Overtime = 2;
  unsigned Jobs = 1;
  uint64_t Seed = 0;
  /// Shards of one seed get different cases.
  unsigned Shard = 0;
  bool OptimizerOnly = false;
  /// Null without coverage.
  Coverage *Probe = nullptr;
  /// Whether coverage steers the campaign, and is not only counted.
  bool Guided = false;

  /// What to steer towards, if anything.
  const class Focus *Goal = nullptr;
  /// For one function.
  double SolverSeconds = 0;
  /// Of the time, for each other heap.
  std::optional<double> HeapShare;

  /// Whether it tests a change, which may look like any known bug.
  bool testsAChange() const {
    return Baseline || !Tools.options().Plugins.empty();
  }
  unsigned oldestRelease() const {
    return std::min(Tools.release(), Baseline.value_or(Tools).release());
  }
};

struct CampaignResult {
  /// The findings of earlier runs that were killed before they could report.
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
