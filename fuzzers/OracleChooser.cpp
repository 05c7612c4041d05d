//===- OracleChooser.cpp - Which oracles a batch gets ---------------------===//

#include "fuzzers/OracleChooser.h"
#include "languages/Languages.h"

using namespace dissent;

/// With given passes, the percentage of cases whose code is run.
static constexpr unsigned NativePercentForPasses = 5;

/// Of a worker's time: for the solver and for each other heap, in any campaign
/// and in one that tests given passes.
static constexpr double SolverShare = 0.06, SolverShareForPasses = 0.25,
                        HeapShare = 0.025, HeapShareForPasses = 0.1;

bool OracleChooser::isForCodegen(const Case &C, Origin From,
                                 Choices &Random) const {
  if (From == Pursued)
    return !C.OptimizerOnly && (Plan.Tools.options().Plugins.empty() ||
                                Random.chance(NativePercentForPasses));
  if (From == Kept)
    return C.Options.Passes == "verify" ||
           (!C.OptimizerOnly && Random.chance(70));
  return C.Options.Passes == "verify" || C.hasMain() ||
         !Plan.Fixed.LlcFlags.empty() || !Plan.Fixed.Triple.empty() ||
         is_contained(Plan.Emulated, C.IR->getTargetTriple().str());
}

void OracleChooser::chooseHeap() {
  OtherHeap = OnHeaps[HeapKind::Shuffled] <= OnHeaps[HeapKind::Guarded]
                  ? HeapKind::Shuffled
                  : HeapKind::Guarded;
  if (!Books.isWithin(OnHeaps[OtherHeap],
                      Plan.HeapShare.value_or(Plan.Fixed.Passes.empty() &&
                                                      !Plan.testsAChange()
                                                  ? HeapShare
                                                  : HeapShareForPasses)) ||
      Plan.HeapShare == 0.0 || Plan.Tools.tool("opt").empty())
    OtherHeap = HeapKind::Usual;
}

JudgeOptions OracleChooser::choose(const Case &C, Origin From,
                                   Choices &Random) {
  bool ForCodegen = isForCodegen(C, From, Random);
  // Until then, running code would only make a run that tests nothing look
  // busy.
  bool PassesDidSomething = Books.total("changed") > 0;
  // One draw for all, so that the dearer oracles share what they compile.
  uint64_t Draw = Random.below(100);
  JudgeOptions Options = JudgeOptions::quick({});
  Options.Searches.SolverSeconds = Plan.SolverSeconds;
  Options.SolverAllowance = &ForSolver;
  chooseHeap();
  for (const Oracle *Row : languageOf(C).oracles()) {
    if (Row->OnHeap != HeapKind::Usual) {
      if (Row->OnHeap == OtherHeap &&
          (Row->Where == Stage::Opt
               ? C.Options.Passes != "verify"
               : is_contained(Options.Asks, &NativeOracle)))
        Options.Asks.push_back(Row);
      continue;
    }
    // Whoever names the passes has not asked about the analyses.
    if (Row == &AnalysisOracle &&
        (!Plan.Tools.can(Capability::InProcess) || !Plan.Fixed.Passes.empty()))
      continue;
    unsigned Percent = Row != &NativeOracle                     ? Row->Percent
                       : ForCodegen || Books.OutputIsUnreadable ? 100
                       : Plan.Fixed.Passes.empty()              ? Row->Percent
                       : PassesDidSomething ? NativePercentForPasses
                                            : 0;
    if (From == Light && !ForCodegen && Row->Where > Stage::Analysis &&
        !Books.OutputIsUnreadable)
      Percent = 0;
    if (Row->NeedsSource && !Plan.Fixed.DriverFlags.empty())
      Percent = 100;
    if (Draw < Percent &&
        (!Plan.OptimizerOnly || Row->Where <= Stage::Analysis))
      Options.Asks.push_back(Row);
  }
  if (!Plan.Fixed.LlcFlags.empty())
    Options.MustJudge = {Stage::Codegen};
  return Options;
}

void OracleChooser::charge(double Seconds, double OnOtherHeap) {
  OnHeaps[OtherHeap] += OnOtherHeap;
  double Share = Plan.Fixed.Passes.empty() && !Plan.Goal ? SolverShare
                                                         : SolverShareForPasses;
  ForSolver = std::min(ForSolver + Seconds * Share, 1.0);
}
