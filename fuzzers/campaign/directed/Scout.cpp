//===- Scout.cpp - Compiling without judging ------------------------------===//

#include "fuzzers/campaign/directed/Scout.h"
#include "generators/RunLines.h"
#include "oracles/baseline/Baseline.h"
#include <numeric>

using namespace dissent;

/// Of the time limit. What only the patch is too slow on is judged with all of
/// it.
static constexpr double Patience = 0.3;

/// After that, a block outside the focus is not worth its trap.
static constexpr unsigned MostWasted = 6;

static CompilerStep stepFor(const Setup &How) {
  return isForCodegen(How)    ? CompilerStep::GenerateCode
         : isForAnalyses(How) ? CompilerStep::Analyze
                              : CompilerStep::Optimize;
}

Scout::Scout(const CampaignPlan &Plan, const Compiler &Tools, const Seeds &Pool,
             Costs &Spent)
    : Plan(Plan), Pool(Pool), Spent(Spent),
      Tools(Tools.withTimeout(Tools.options().Timeout * Patience)) {}

Coverage &Scout::probeFor(Range Wanted) {
  if (!Goal)
    return *Plan.Probe;
  std::unique_ptr<Coverage> &Own = OwnProbes[size_t(Wanted)];
  if (!Own) {
    std::vector<uint32_t> Blocks = Goal->blocks();
    if (Wanted == Range::All) {
      Blocks.resize(Plan.Probe->blockCount());
      std::iota(Blocks.begin(), Blocks.end(), 0);
    }
    Own = Plan.Probe->watchApart(Blocks);
    Own->NamesFunctions = true;
  }
  return *Own;
}

/// Sets again the breakpoints that can still teach something.
Discovery Scout::keepRelevant(const Discovery &Found, Coverage &Probe) {
  StringSet<> RunThePatch;
  for (auto [Block, Function] : zip(Found.Blocks, Found.Functions))
    if (Goal->contains(Block) && !Goal->distance(Block))
      RunThePatch.insert(Function);
  Discovery Kept;
  for (auto [Block, Function] : zip(Found.Blocks, Found.Functions)) {
    bool IsInFocus = Goal->contains(Block);
    if (IsInFocus)
      Goal->noteRun(Block);
    if (IsInFocus || RunThePatch.contains(Function)) {
      Kept.Blocks.push_back(Block);
      Kept.Functions.push_back(Function);
    }
    if (IsInFocus
            ? Pool.watches(Block)
            : !RunThePatch.contains(Function) && ++Wasted[Block] < MostWasted)
      Probe.forget(Block);
  }
  return Kept;
}

Scout::Sighting Scout::compile(StringRef IR, const Setup &How, Range Wanted) {
  ScopedTimer Timer(Spent.Compile);
  Coverage &Probe = probeFor(Wanted);
  if (Goal)
    Probe.repeat(Pool.blocksToRepeat());
  Sighting Seen{Tools.withCoverage(&Probe).run(stepFor(How), IR, How),
                Probe.takeDiscovery()};
  if (!Goal)
    return Seen;
  if (any_of(Seen.Reached.Blocks, [&](uint32_t Block) {
        return Goal->contains(Block) && !Goal->isInMatcher(Block);
      }))
    PassesThatLead.insert(How.Passes);
  Seen.Reached = keepRelevant(Seen.Reached, Probe);
  if (!PassesThatLead.contains(How.Passes))
    Seen.Reached = {};
  return Seen;
}

Discovery Scout::look(const Case &C) {
  std::optional<DialectText> IR = expectedToOptional(Tools.encode(*C.IR));
  return IR ? compile(IR->Text, C.setup()).Reached : Discovery();
}

std::vector<Comparand> Scout::listen(const Case &C, ArrayRef<uint32_t> Blocks) {
  Coverage &Probe = probeFor(Range::Focus);
  std::vector<uint32_t> Watched;
  if (Goal)
    Watched = Goal->decisiveBlocks();
  else
    copy_if(Blocks, std::back_inserter(Watched),
            [&](uint32_t Block) { return Probe.hasGoneOneWay(Block); });
  if (!Probe.watchComparisons(Watched))
    return {};
  // Whatever it is the first to reach is for a run that is judged to find.
  if (Discovery Found = look(C); !Goal)
    Probe.forget(Found.Blocks);
  std::vector<Comparand> Heard;
  for (const CodeComparison &Each : Probe.takeComparisons())
    for (unsigned Side : {0, 1})
      if (!Each.Sides[Side].isNumber() && Each.Values[0] != Each.Values[1])
        Heard.push_back({Each.Values[Side], Each.Values[!Side],
                         Each.Sides[!Side].isNumber()});
  return Heard;
}

Compiled Scout::compileBefore(StringRef IR, const Setup &How) {
  ScopedTimer Timer(Spent.Compile);
  return Tools.baseline()
      ->Tools.withForkServer()
      .withTimeout(Tools.options().Timeout)
      .run(stepFor(How), IR, How);
}

Flags Scout::findDiffering(Case &Batch, StringRef IR, Compiled New,
                           Compiled Old) {
  if (New.Output == Old.Output)
    return {};
  Trial Run(Tools.withCoverage(nullptr), Batch, JudgeOptions::quick({}),
            &Spent);
  auto &Both = Run.shared<BaselineTrial>();
  CompilerStep Step = stepFor(Batch.Options);
  for (auto [Side, Made] : {std::pair(&Run, &New), {&Both.Old, &Old}}) {
    Side->provide(CompilerStep::Optimize, {.Output = IR.str()});
    Side->provide(Step, std::move(*Made));
  }
  return Both.differingFunctions(Step == CompilerStep::Optimize ? Stage::Opt
                                 : Step == CompilerStep::Analyze
                                     ? Stage::Analysis
                                     : Stage::Codegen);
}
