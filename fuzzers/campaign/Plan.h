//===- Plan.h - What a campaign is to do ------------------------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_PLAN_H
#define DISSENT_FUZZERS_CAMPAIGN_PLAN_H

#include "fuzzers/campaign/Scheduler.h"
#include "generators/Generator.h"
#include "toolchain/Compiler.h"
#include "triage/store/Finding.h"

namespace dissent {

struct CampaignPlan {
  /// With its baseline, if it is tested as a change.
  Compiler Tools;
  /// What is not varied.
  Setup Fixed;
  std::string Folder;
  std::vector<const GeneratorRow *> Generators;
  Flags Corpus;
  /// The IR files to survey for seeds.
  Flags Tests;
  /// The triples of other machines, whose emulators have been tested.
  std::vector<StringRef> Emulated;
  /// Accepted findings.
  std::vector<Finding> Known;
  /// By the clock: until no more work is started, and from then until what is
  /// under way is cut off.
  double Seconds = 60, Slack = 2;
  /// After this many batches, it only empties the queue.
  std::optional<uint64_t> Cases;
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
  Aim Purpose = Aim::AllOfLLVM;
  /// For one function.
  double SolverSeconds = 0;
  /// Of the time, for each other heap.
  std::optional<double> HeapShare;

  bool testsAChange() const { return Tools.baseline(); }
  bool hasNamedBaseline() const {
    return testsAChange() && Tools.baseline()->IsNamed;
  }
  /// Only within a release does the same output mean the same bytes.
  bool comparesWithBaseline() const {
    return Goal && Guided && hasNamedBaseline() && Fixed.LlcFlags.empty() &&
           Tools.baseline()->Tools.version() == Tools.version();
  }
  bool triesNeighbours() const {
    return comparesWithBaseline() ||
           (Guided && !Goal && !testsAChange() && Fixed.LlcFlags.empty() &&
            any_of(Generators, [](const GeneratorRow *Row) {
              return Row->Name == "mutate";
            }));
  }
  bool variesEverything() const {
    return Purpose == Aim::AllOfLLVM && Fixed == Setup();
  }
  bool hasBackEnd(const Triple &Target) const {
    return Tools.hasBackEnd(Target) &&
           (!testsAChange() || Tools.baseline()->Tools.hasBackEnd(Target));
  }
  unsigned oldestRelease() const {
    return testsAChange()
               ? std::min(Tools.release(), Tools.baseline()->Tools.release())
               : Tools.release();
  }
};

} // namespace dissent

#endif
