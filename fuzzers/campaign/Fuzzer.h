//===- Fuzzer.h - Making the next batch -------------------------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_FUZZER_H
#define DISSENT_FUZZERS_CAMPAIGN_FUZZER_H

#include "fuzzers/campaign/OracleChooser.h"
#include "fuzzers/campaign/directed/Neighbourhood.h"
#include "fuzzers/campaign/directed/Pursuit.h"
#include "generators/Generator.h"

namespace dissent {

/// Chooses a generator, has its batch judged, and learns what that has paid.
class Fuzzer {
public:
  /// For the worker \p Index.
  Fuzzer(Workbench &Bench, unsigned Index);

  void addWork(Backlog &Work) const;
  void runBatch(Activity For);

private:
  bool serves(const GeneratorRow &Row, Activity For) const;
  double weightOf(const GeneratorRow &Row) const;
  const GeneratorRow &chooseGenerator(Activity For) const;
  StringRef chooseTarget(const GeneratorRow &Row, Choices &Random) const;
  bool isWorthSifting(const GeneratorRow &Row, Choices &Random) const;
  void sift(Case &Draft, std::optional<Case> &FailedOn);
  std::optional<Case> makeBatch(Activity For, Choices &Random);
  void steer(Case &C);
  double patienceFor(const Case &C) const;
  double judge(Trial &Run, Origin From, bool IsRepeat, Choices &Random);
  void charge(Activity For, const Case *C, double Seconds, double Besides);
  Discovery learnFrom(Trial &Run, const Judgement &Result, Origin From);

  Workbench &Bench;
  const CampaignPlan &Plan = Bench.Plan;
  /// It always says what the worker is on.
  SharedState::Work &Latest;
  Compiler Tools = Plan.Tools.withForkServer().withCoverage(Plan.Probe);
  /// What a generator compiles for itself is no case, and earns no coverage.
  Compiler Uncounted = Tools.withCoverage(nullptr);
  Generator Source{Uncounted, Plan.Fixed, Plan.oldestRelease(), Plan.Corpus};
  Flags Kept;
  std::optional<Pursuit> Chase;
  std::optional<Neighbourhood> Near;
  /// The generated batches that it has sifted.
  unsigned Compared = 0;

  struct Account {
    unsigned Batches = 0;
    /// As the scheduler has charged them, and the slowest in the compiler.
    double Seconds = 0, Slowest = 0;
    /// By activity: its time so far, each second divided by its weight then.
    std::array<double, ActivityCount> Had{};
  };
  /// By generator.
  StringMap<Account> Accounts;
  CoverageYield Generators, Pipelines;

  /// Of the batch in hand, under one setup.
  Costs Spent;
  size_t NewBlocks = 0;
};

} // namespace dissent

#endif
