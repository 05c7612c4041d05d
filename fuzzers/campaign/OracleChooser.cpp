//===- OracleChooser.cpp - Which oracles a batch gets ---------------------===//

#include "fuzzers/campaign/OracleChooser.h"
#include "generators/RunLines.h"
#include "languages/Languages.h"

using namespace dissent;

/// With given passes, the percentage of cases whose code is run.
static constexpr unsigned NativePercentForPasses = 5;

/// The hostile inputs that the functions which a patch has changed share.
static constexpr size_t InputsForDiffering = 2000;

static bool needsCode(const CampaignPlan &Plan, const Case &C, Origin From,
                      Choices &Random) {
  if (From >= Origin::Pursued)
    return !C.OptimizerOnly && (Plan.Tools.options().Plugins.empty() ||
                                Random.chance(NativePercentForPasses));
  if (From == Origin::Kept)
    return C.Options.Passes == "verify" ||
           (!C.OptimizerOnly && Random.chance(70));
  return C.Options.Passes == "verify" || C.hasMain() ||
         !Plan.Fixed.LlcFlags.empty() || !Plan.Fixed.Triple.empty() ||
         (C.IR && is_contained(Plan.Emulated, C.IR->getTargetTriple().str()));
}

JudgeOptions dissent::chooseOracles(const Workbench &Bench, const Case &C,
                                    Origin From, HeapKind Heap,
                                    Choices &Random) {
  const CampaignPlan &Plan = Bench.Plan;
  bool NeedsCode =
      needsCode(Plan, C, From, Random) || Bench.Counts.OutputIsUnreadable;
  // Until then, running code would only make a run that tests nothing look
  // busy.
  bool PassesDidSomething = Bench.Counts.total("changed") > 0;
  // One draw for all, so that the dearer oracles share what they compile.
  uint64_t Draw = Random.below(100);
  JudgeOptions Options = JudgeOptions::quick({});
  Options.Searches.SolverSeconds = Plan.SolverSeconds;
  if (From == Origin::Differing)
    Options.Searches.HostileInputs = std::clamp<unsigned>(
        InputsForDiffering / C.entries().size(), Options.Searches.HostileInputs,
        SearchLimits::thorough().HostileInputs);
  // LLVM's tests often loop a thousand times.
  if (From == Origin::Differing)
    Options.Limits.Rooms = {Effort::thorough().Rooms[0]};
  // No search proposes inputs for machine code.
  if (From == Origin::Differing && NeedsCode)
    Options.Limits.Inputs =
        Options.Searches.HostileInputs / 2 + Options.Limits.Inputs;
  auto IsAsked = [&](const Oracle *Row) {
    bool GeneratesCode = is_contained(Options.Asks, &NativeOracle);
    if (Plan.OptimizerOnly && Row->Where > Stage::Analysis)
      return false;
    if (Row->JudgesChange)
      return Row->Where == Stage::Opt || GeneratesCode;
    if (Row->OnHeap != HeapKind::Usual)
      return Row->OnHeap == Heap &&
             (Row->Where == Stage::Opt ? C.Options.Passes != "verify"
                                       : GeneratesCode);
    // Whoever names the passes has not asked about the analyses.
    if (Row == &AnalysisOracle &&
        (!Plan.Tools.can(Capability::Analyses) || !Plan.Fixed.Passes.empty()))
      return false;
    if (Row == &AnalysisOracle && From >= Origin::Differing)
      return isForAnalyses(C.Options) || (!Plan.Goal && Draw < Row->Percent);
    if (Row == &GccOracle)
      return !C.Source.empty() && Plan.Fixed.Passes.empty();
    if ((Row->NeedsSource && !Plan.Fixed.DriverFlags.empty()) ||
        (Row == &NativeOracle && NeedsCode))
      return true;
    if ((From == Origin::ForOnePass || From >= Origin::Differing) &&
        Row->Where > Stage::Analysis && !NeedsCode)
      return false;
    if (Row == &NativeOracle && !Plan.Fixed.Passes.empty())
      return PassesDidSomething && Draw < NativePercentForPasses;
    return Draw < Row->Percent;
  };
  for (const Oracle *Row : languageOf(C).oracles())
    if (IsAsked(Row))
      Options.Asks.push_back(Row);
  if (!Plan.Fixed.LlcFlags.empty())
    Options.MustJudge = {Stage::Codegen};
  return Options;
}
